// Compiles the stages, merges and entries of table plans, and caches their
// code.

#include "JIT/TableCompiler.h"

#include "Dialect/FoldStates.h"
#include "Dialect/TypeBridge.h"
#include "Emit/SinkFunctions.h"
#include "JIT/Compiler.h"
#include "JIT/DiskCache.h"
#include "Planning/PlanModule.h"
#include "Support/TextDigest.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace segfold;

std::shared_ptr<Compiler> TableCompiler::getCompiler(const std::string &cpu) {
  return compilers.get(cpu, [&] {
    return std::make_shared<Compiler>(EngineOptions{.cpu = cpu}, runtime);
  });
}

template <typename Function>
Compiled<Function>
TableCompiler::compile(KernelKey key, StringRef suffix, const Workload &work,
                       const RunOptions &options, Build build) {
  std::shared_ptr<Compiler> compiler = getCompiler(options.cpu);
  // Another machine may have left code for its CPU in the folder.
  compiler->requireRunnable();
  key.target = compiler->getTargetDigest();
  std::string bytes = key.str();

  auto obtain = [&](Tier tier, bool compiles) -> std::shared_ptr<const Code> {
    // A binary that was linked with no identity would meet other builds' code.
    DiskCache disk(key.build.empty() ? "" : options.cacheFolder);
    std::string name = bytes + static_cast<char>(tier);
    std::optional<std::string> object = disk.load(name);
    if (!object && compiles)
      build([&](PlanModule &module) {
        object = compiler->compile(module, tier);
        disk.store(name, *object);
      });
    return object ? compiler->link(*object) : nullptr;
  };
  auto [code, tier] =
      kernels.get(bytes, [] { return std::make_shared<TieredCode>(); })
          ->get(work, rowsToRepay, obtain);
  return {code, code->template get<Function>(kCompiledName + suffix), tier};
}

StageKernel TableCompiler::compileStage(const Stage &stage, const Shape &shape,
                                        const Workload &work,
                                        const RunOptions &options) {
  return compile<segfold_rt_accumulate_fn>(
      {stage.digest, shape}, ".accumulate", work, options, [&](auto use) {
        PlanModule module;
        module.addStage(stage.ir).setShapeAttr(
            fold::importShape(&module.getContext(), shape));
        use(module);
      });
}

/// Returns all that seeding and merging a grouping's records depend on.
static std::string describeRecords(const Grouping &grouping) {
  std::string text;
  for (const Slot &slot : grouping.slots) {
    text += llvm::formatv(" {0} {1}", slot.kind->name, slot.layout.isFloat);
    for (const SlotLayout::Field &field : slot.layout.fields)
      text += llvm::formatv(" {0}", field.bytes);
  }
  return text;
}

/// Replaces a scan by the function that merges its folds.
static void buildMerge(fold::StageOp scan) {
  SmallVector<Type> states;
  for (Type state : scan.getBody()->getTerminator()->getOperandTypes())
    states.push_back(getRawState(cast<fold::StateType>(state)));
  scan.getContext()->loadDialect<arith::ArithDialect, func::FuncDialect>();
  fold::Emitter e(scan.getLoc(), scan);
  emitMergeFunction(e, kCompiledName, states);
  scan.erase();
}

Compiled<segfold_rt_merge_fn>
TableCompiler::compileMerge(const Subplan &subplan, const Workload &work,
                            const RunOptions &options) {
  const Grouping &grouping = *subplan.grouping;
  return compile<segfold_rt_merge_fn>(
      {getDigest("merge" + describeRecords(grouping))}, "", work, options,
      [&](auto use) {
        PlanModule module;
        buildMerge(module.addStage(subplan.stages[grouping.scan].ir));
        use(module);
      });
}

Compiled<segfold_rt_entry_fn>
TableCompiler::compileEntry(const AnalyzedPlan &plan,
                            const RunOptions &options) {
  const Program &program = plan.program;
  const Subplan &passed = program.subplans[program.getFirstBaseSubplan()];
  std::string ir = "entry " + std::to_string(program.compactions.size()) +
                   describeRecords(*passed.grouping);
  // It passes on a merge function, of whose use nothing is known yet.
  return compile<segfold_rt_entry_fn>({getDigest(ir)}, "", {rowsToRepay},
                                      options, [&](auto use) {
                                        PlanModule module(plan.text);
                                        use(module);
                                      });
}

std::string TableCompiler::emit(const AnalyzedPlan &plan,
                                const std::string &cpu, EmitStage stage) {
  PlanModule module(plan.text);
  return getCompiler(cpu)->emit(module, stage);
}

unsigned TableCompiler::getVectorBits(const std::string &cpu) {
  return getCompiler(cpu)->getFeatures().vectorBits;
}
