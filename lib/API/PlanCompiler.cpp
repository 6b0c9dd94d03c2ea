// Compiles table plans, and gives their code the runtime's symbols.

#include "API/PlanCompiler.h"

#include "Dialect/TypeBridge.h"
#include "JIT/Compiler.h"
#include "Planning/PlanModule.h"
#include "Planning/Staging.h"
#include "Support/Cache.h"
#include "Support/Fail.h"
#include "Support/TextDigest.h"

using namespace segfold;

namespace {
struct Jit {
  /// It is never destroyed: other threads may still use it while one exits.
  static Jit &get() {
    static auto *jit = new Jit;
    return *jit;
  }

  std::shared_ptr<Compiler> getCompiler(const std::string &cpu,
                                        bool isUnoptimized = false) {
    return compilers.get(cpu + (isUnoptimized ? " brief" : ""), [&] {
      std::array<HostSymbol, 3> runtime = {{
          {"segfold_rt_require_version", &segfold_rt_require_version},
          {"segfold_rt_merge_segments", &segfold_rt_merge_segments},
          {"segfold_rt_fold_segments", &segfold_rt_fold_segments},
      }};
      return std::make_shared<Compiler>(
          EngineOptions{.cpu = cpu, .strategy = isUnoptimized ? "sparse" : ""},
          runtime, /*optimizes=*/!isUnoptimized);
    });
  }

  Cache<Compiler> compilers{8};
  Cache<const AnalyzedPlan> plans{256};
  Cache<const Code> code{1024};
};
} // namespace

AnalyzedPlan::AnalyzedPlan(PlanModule &module)
    : text(module.print()), key(getDigest(text)) {
  if (!module.getPlan().isTablePlan())
    fail(ErrorCode::InvalidPlan, "expected a plan over tables; a raw plan is "
                                 "compiled by segfold::Engine");
  program = fold::Staging(module.getPlan()).program;
}

std::shared_ptr<const AnalyzedPlan> AnalyzedPlan::parse(std::string_view text,
                                                        std::string_view name) {
  return Jit::get().plans.get(getDigest(text), [&] {
    PlanModule module(text, name);
    return std::make_shared<const AnalyzedPlan>(module);
  });
}

AnalyzedPlan::Entry AnalyzedPlan::compileEntry(const std::string &cpu) const {
  // An entry depends on little, so plans with the same records share one.
  std::string records =
      llvm::formatv("entry {0} {1}", cpu, program.compactions.size());
  for (const Slot &slot : program.slots)
    records += llvm::formatv(" {0} {1} {2}", slot.kind->name, slot.layout.bytes,
                             slot.layout.isFloat);
  auto code = Jit::get().code.get(records, [&] {
    PlanModule module(text);
    return Jit::get().getCompiler(cpu)->compile(module);
  });
  return {code, code->get<segfold_rt_entry_fn>(kCompiledName),
          code->get<segfold_rt_seed_fn>(kCompiledName + ".seed"),
          code->get<segfold_rt_merge_fn>(kCompiledName + ".merge")};
}

std::shared_ptr<const void>
AnalyzedPlan::compileStage(const std::string &cpu, const Shape &shape,
                           segfold_rt_accumulate_fn &kernel) const {
  static_assert(std::has_unique_object_representations_v<InputShape>);
  std::string name =
      llvm::formatv("{0} {1} {2} {3} {4} ", key, cpu, shape.stage, shape.groups,
                    shape.isUnoptimized);
  name.append(reinterpret_cast<const char *>(shape.inputs.data()),
              shape.inputs.size() * sizeof(InputShape));
  auto code = Jit::get().code.get(name, [&] {
    PlanModule module(text);
    module.getPlan().setShapeAttr(
        fold::importShape(&module.getContext(), shape));
    return Jit::get().getCompiler(cpu, shape.isUnoptimized)->compile(module);
  });
  kernel = code->get<segfold_rt_accumulate_fn>(
      kCompiledName + ".stage." + llvm::Twine(shape.stage) + ".accumulate");
  return code;
}

std::string AnalyzedPlan::emit(const std::string &cpu, EmitStage stage) const {
  PlanModule module(text);
  return Jit::get().getCompiler(cpu)->emit(module, stage);
}
