// The JIT that compiles raw plans.

#ifndef SEGFOLD_ENGINE_H
#define SEGFOLD_ENGINE_H

#include "segfold/Kernel.h"

#include <functional>
#include <string>
#include <string_view>

namespace segfold {

/// How far down a plan is compiled, when it is to be read and not run.
enum class EmitStage { Plan, Vector, LLVM, Assembly };

/// None of these changes an answer.
struct EngineOptions {
  /// LLVM's name for a CPU, such as "x86-64-v3". Empty means this machine's.
  std::string cpu;
  /// The most kernels that the cache keeps.
  size_t cacheSize = 256;
  /// The rows in a tile: a multiple of 64, up to 32,768.
  unsigned tileRows = 32'768;
  /// "sparse", "dense", "table" or "registers", to use that strategy for each
  /// sink that it can serve. Empty lets the compiler choose.
  std::string strategy;
  /// Is given each warning about a plan, on the thread that compiles it.
  std::function<void(std::string_view)> log = nullptr;
};

/// One long-lived JIT and its cache of kernels. Copies share both, and any
/// number of threads may use them at once. Failures throw `Error`.
class SEGFOLD_EXPORT Engine {
public:
  explicit Engine(const EngineOptions &options = {});

  /// Compiles the text of one raw plan, or finds it in the cache. Refuses a CPU
  /// whose features this machine lacks.
  Kernel compile(std::string_view plan) const;

  /// Returns a plan's text at a stage of compilation, for any CPU.
  std::string emit(std::string_view plan, EmitStage stage) const;

private:
  struct SEGFOLD_HIDDEN Impl;
  std::shared_ptr<Impl> impl;
};

} // namespace segfold

#endif // SEGFOLD_ENGINE_H
