// Compiles the text of raw plans, to run here or to ship. Its users need none
// of MLIR.

#ifndef SEGFOLD_JIT_RAWCOMPILER_H
#define SEGFOLD_JIT_RAWCOMPILER_H

#include "JIT/Compiler.h"
#include "Support/Cache.h"

namespace segfold {

/// A plan's text, and what messages call it.
struct PlanText {
  std::string_view text, name = "plan";

  /// Throws `InvalidPlan` if it is neither that nor a table plan.
  bool isRaw() const;
  /// Returns the plan with this `Port::stride` for each argument.
  std::string withStrides(llvm::ArrayRef<int64_t> strides) const;
};

/// Is what an `Engine` holds.
class RawCompiler {
public:
  explicit RawCompiler(const EngineOptions &options)
      : options(options), compiler(options), kernels(options.cacheSize) {}

  Kernel compile(PlanText plan);
  std::string emit(PlanText plan, EmitStage stage);

  struct Files {
    std::string object, header;
  };
  /// See CFunctions.h. The CPU may be one that this machine is not.
  Files compileForC(PlanText plan);

private:
  void warn(llvm::ArrayRef<std::string> warnings) const;

  EngineOptions options;
  Compiler compiler;
  Cache<const Kernel::Impl> kernels;
};

} // namespace segfold

#endif // SEGFOLD_JIT_RAWCOMPILER_H
