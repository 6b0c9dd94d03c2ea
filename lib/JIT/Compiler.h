// Takes a plan through MLIR and LLVM to machine code.

#ifndef SEGFOLD_JIT_COMPILER_H
#define SEGFOLD_JIT_COMPILER_H

#include "JIT/Linker.h"
#include "JIT/Target.h"
#include "JIT/Tier.h"
#include "segfold/Engine.h"

#include <array>
#include <mutex>

namespace segfold {

class Backend;
class PlanModule;
struct Signature;

/// The name that a plan has in its machine code. Its own could be that of a
/// library function, or of an intrinsic.
constexpr llvm::StringLiteral kCompiledName = "plan";

/// Any number of threads may compile at once. Each call consumes its plan.
class Compiler {
public:
  explicit Compiler(const EngineOptions &options,
                    llvm::ArrayRef<HostSymbol> symbols = {});
  ~Compiler();

  /// Returns an object file. The module holds a raw plan, a stage with its
  /// shape, a merge function, or a table plan, of which only the entry is
  /// compiled. With a raw plan's signature, it also has a `CallCheck`.
  std::string compile(PlanModule &plan, Tier tier,
                      const Signature *signature = nullptr);
  /// Returns a raw plan's object file for a C program. See CFunctions.h.
  std::string compileForC(PlanModule &plan, const Signature &signature);
  std::shared_ptr<const Code> link(llvm::StringRef object) {
    return linker.link(object);
  }
  std::string emit(PlanModule &plan, EmitStage stage,
                   Tier tier = Tier::Optimized);

  void requireRunnable() const { target.requireRunnable(); }
  const std::string &getCpu() const { return target.builder.getCPU(); }
  const TargetFeatures &getFeatures() const { return target.features; }
  /// Stands for the resolved CPU and its features, and for the options.
  const std::string &getTargetDigest() const { return targetDigest; }

private:
  /// Lends a back end, which is slow to make and serves one thread.
  void useBackend(Tier tier, llvm::function_ref<void(Backend &)> use);
  void lower(PlanModule &plan, EmitStage stage, bool isToRun);

  EngineOptions options;
  Target target;
  std::string targetDigest;
  Linker linker;
  std::mutex mutex;
  /// For each tier.
  std::array<std::vector<std::unique_ptr<Backend>>, 2> idleBackends;
};

} // namespace segfold

#endif // SEGFOLD_JIT_COMPILER_H
