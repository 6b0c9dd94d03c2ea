// Takes a plan through MLIR and LLVM to machine code.

#ifndef SEGFOLD_JIT_COMPILER_H
#define SEGFOLD_JIT_COMPILER_H

#include "JIT/Linker.h"
#include "JIT/Target.h"
#include "segfold/Engine.h"

#include <mutex>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace segfold {

class PlanModule;

/// The name that a plan has in its machine code. Its own could be that of a
/// library function, or of an intrinsic.
constexpr llvm::StringLiteral kCompiledName = "plan";

/// Any number of threads may compile at once. Each call consumes its plan.
class Compiler {
public:
  explicit Compiler(const EngineOptions &options,
                    llvm::ArrayRef<HostSymbol> symbols = {},
                    bool optimizes = true);
  ~Compiler();

  /// The module holds a raw plan, a stage with its shape, or a table plan, of
  /// which only the entry is compiled.
  std::shared_ptr<const Code> compile(PlanModule &plan);
  std::string emit(PlanModule &plan, EmitStage stage);

  unsigned getVectorBits() const { return target.vectorBits; }
  /// Stands for the resolved CPU and its features, and for the options.
  const std::string &getTargetDigest() const { return targetDigest; }

private:
  using Machine = std::shared_ptr<llvm::TargetMachine>;

  /// Lends a target machine, which is slow to make and serves one thread.
  Machine borrowMachine();
  void lower(PlanModule &plan, EmitStage stage, bool isToRun);
  std::unique_ptr<llvm::Module> translate(PlanModule &plan,
                                          llvm::LLVMContext &context,
                                          llvm::TargetMachine &machine);

  EngineOptions options;
  Target target;
  std::string targetDigest;
  Linker linker;
  std::mutex mutex;
  std::vector<std::unique_ptr<llvm::TargetMachine>> idleMachines;
};

} // namespace segfold

#endif // SEGFOLD_JIT_COMPILER_H
