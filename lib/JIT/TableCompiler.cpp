// Compiles the stages and entries of table plans, and caches their code.

#include "JIT/TableCompiler.h"

#include "Dialect/TypeBridge.h"
#include "JIT/Compiler.h"
#include "JIT/KernelKey.h"
#include "Planning/PlanModule.h"
#include "Support/TextDigest.h"
#include "llvm/Support/FormatVariadic.h"

using namespace segfold;

std::shared_ptr<Compiler> TableCompiler::getCompiler(const std::string &cpu,
                                                     bool optimizes) {
  return compilers.get(cpu + (optimizes ? "" : " unoptimized"), [&] {
    return std::make_shared<Compiler>(
        EngineOptions{.cpu = cpu, .strategy = optimizes ? "" : "sparse"},
        runtime, optimizes);
  });
}

/// An entry depends on little, so plans with the same records share one.
static std::string digestRecords(const Program &program) {
  std::string text = llvm::formatv("entry {0}", program.compactions.size());
  for (const Subplan &subplan : program.subplans) {
    text += subplan.phase == Phase::Base ? "; base" : ";";
    if (subplan.grouping)
      for (const Slot &slot : subplan.grouping->slots)
        text += llvm::formatv(" {0} {1} {2}", slot.kind->name,
                              slot.layout.bytes, slot.layout.isFloat);
  }
  return getDigest(text);
}

EntryKernel TableCompiler::compileEntry(const AnalyzedPlan &plan,
                                        const std::string &cpu) {
  std::shared_ptr<Compiler> compiler = getCompiler(cpu);
  std::string records = digestRecords(plan.program);
  KernelKey key{.ir = records, .target = compiler->getTargetDigest()};
  auto code = kernels.get(key.str(), [&] {
    PlanModule module(plan.text);
    return compiler->compile(module);
  });

  EntryKernel entry{code, code->get<segfold_rt_entry_fn>(kCompiledName)};
  bool sawBase = false;
  for (auto [index, subplan] : llvm::enumerate(plan.program.subplans)) {
    bool isPassed =
        subplan.phase == Phase::Base && !std::exchange(sawBase, true);
    std::string suffix = isPassed ? "" : "." + std::to_string(index);
    entry.seeds.emplace_back();
    entry.merges.emplace_back();
    if (!subplan.grouping)
      continue;
    entry.seeds.back() =
        code->get<segfold_rt_seed_fn>(kCompiledName + ".seed" + suffix);
    entry.merges.back() =
        code->get<segfold_rt_merge_fn>(kCompiledName + ".merge" + suffix);
  }
  return entry;
}

StageKernel TableCompiler::compileStage(const Stage &stage, const Shape &shape,
                                        const std::string &cpu,
                                        bool optimizes) {
  std::shared_ptr<Compiler> compiler = getCompiler(cpu, optimizes);
  KernelKey key{stage.digest, shape, compiler->getTargetDigest()};
  auto code = kernels.get(key.str(), [&] {
    PlanModule module;
    module.addStage(stage.ir).setShapeAttr(
        fold::importShape(&module.getContext(), shape));
    return compiler->compile(module);
  });
  return {code,
          code->get<segfold_rt_accumulate_fn>(kCompiledName + ".accumulate")};
}

std::string TableCompiler::emit(const AnalyzedPlan &plan,
                                const std::string &cpu, EmitStage stage) {
  PlanModule module(plan.text);
  return getCompiler(cpu)->emit(module, stage);
}

unsigned TableCompiler::getVectorBits(const std::string &cpu) {
  return getCompiler(cpu)->getVectorBits();
}
