// Compiles the parts of table plans. Its users need none of MLIR.

#ifndef SEGFOLD_JIT_TABLECOMPILER_H
#define SEGFOLD_JIT_TABLECOMPILER_H

#include "JIT/KernelKey.h"
#include "JIT/TieredCode.h"
#include "Planning/AnalyzedPlan.h"
#include "Support/Cache.h"
#include "segfold-c/Runtime.h"
#include "segfold/Engine.h"
#include "segfold/RunOptions.h"

namespace segfold {

class Compiler;
class PlanModule;

/// A function, which keeps its code alive.
template <typename Function>
struct Compiled {
  std::shared_ptr<const Code> code;
  Function run = nullptr;
  Tier tier = Tier::Quick;
};

using StageKernel = Compiled<segfold_rt_accumulate_fn>;

/// Caches all code by its `KernelKey`, in memory and in the options' folder, so
/// plans that compute alike share it. Any number of threads may use it.
///
/// A caller that was given quick code asks again for its next rows.
class TableCompiler {
public:
  /// Entries call the functions of `runtime`.
  explicit TableCompiler(llvm::ArrayRef<HostSymbol> runtime)
      : runtime(runtime) {}

  StageKernel compileStage(const Stage &stage, const Shape &shape,
                           const Workload &work, const RunOptions &options);
  /// Returns the function that merges a subplan's records.
  Compiled<segfold_rt_merge_fn> compileMerge(const Subplan &subplan,
                                             const Workload &work,
                                             const RunOptions &options);
  Compiled<segfold_rt_entry_fn> compileEntry(const AnalyzedPlan &plan,
                                             const RunOptions &options);
  std::string emit(const AnalyzedPlan &plan, const std::string &cpu,
                   EmitStage stage);
  /// Returns the width of the vectors that kernels use on a CPU.
  unsigned getVectorBits(const std::string &cpu);

  /// These two are for testing and measuring the compiler. The first empties
  /// the cache in memory, and returns how many kernels it held.
  size_t forgetKernels() { return kernels.clear(); }
  uint64_t exchangeRowsToRepay(uint64_t rows) {
    return rowsToRepay.exchange(rows);
  }

private:
  /// Gives `use` a module with what is to be compiled.
  using Build =
      llvm::function_ref<void(llvm::function_ref<void(PlanModule &)> use)>;

  std::shared_ptr<Compiler> getCompiler(const std::string &cpu);
  template <typename Function>
  Compiled<Function> compile(KernelKey key, llvm::StringRef suffix,
                             const Workload &work, const RunOptions &options,
                             Build build);

  std::vector<HostSymbol> runtime;
  Cache<Compiler> compilers{8};
  Cache<TieredCode> kernels{1024};
  std::atomic<uint64_t> rowsToRepay = TieredCode::kRowsToRepay;
};

} // namespace segfold

#endif // SEGFOLD_JIT_TABLECOMPILER_H
