// Compiles the stages and entries of table plans. Its users need none of MLIR.

#ifndef SEGFOLD_JIT_TABLECOMPILER_H
#define SEGFOLD_JIT_TABLECOMPILER_H

#include "JIT/Linker.h"
#include "Planning/AnalyzedPlan.h"
#include "Support/Cache.h"
#include "segfold-c/Runtime.h"
#include "segfold/Engine.h"

namespace segfold {

class Compiler;

/// Each of these keeps its code alive.
struct StageKernel {
  std::shared_ptr<const Code> code;
  segfold_rt_accumulate_fn run = nullptr;
};

struct EntryKernel {
  std::shared_ptr<const Code> code;
  segfold_rt_entry_fn run;
  /// For each subplan. They are null for one with no folds.
  std::vector<segfold_rt_seed_fn> seeds;
  std::vector<segfold_rt_merge_fn> merges;
};

/// Caches all code by its `KernelKey`, so plans that compute alike share it.
/// Any number of threads may use it.
class TableCompiler {
public:
  /// Entries call the functions of `runtime`.
  explicit TableCompiler(llvm::ArrayRef<HostSymbol> runtime)
      : runtime(runtime) {}

  EntryKernel compileEntry(const AnalyzedPlan &plan, const std::string &cpu);
  StageKernel compileStage(const Stage &stage, const Shape &shape,
                           const std::string &cpu, bool optimizes);
  std::string emit(const AnalyzedPlan &plan, const std::string &cpu,
                   EmitStage stage);
  /// Returns the width of the vectors that kernels use on a CPU.
  unsigned getVectorBits(const std::string &cpu);

  /// Empties the cache, and returns how many kernels it held. That is for
  /// measuring the compiler.
  size_t forgetKernels() { return kernels.clear(); }

private:
  std::shared_ptr<Compiler> getCompiler(const std::string &cpu,
                                        bool optimizes = true);

  std::vector<HostSymbol> runtime;
  Cache<Compiler> compilers{8};
  Cache<const Code> kernels{1024};
};

} // namespace segfold

#endif // SEGFOLD_JIT_TABLECOMPILER_H
