// Chooses between a kernel's tiers.

#ifndef SEGFOLD_JIT_TIEREDCODE_H
#define SEGFOLD_JIT_TIEREDCODE_H

#include "JIT/Linker.h"
#include "JIT/Tier.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <mutex>

namespace segfold {

/// What one thread is about to run a kernel on.
struct Workload {
  uint64_t rows = 0;
  /// The rows that are expected after those, on all threads.
  uint64_t rowsAhead = 0;
  unsigned threads = 1;
};

/// One kernel's code, for all threads and calls. It is optimized once the rows
/// that it has had and those ahead repay that. Optimizing takes one thread, so
/// rows that several threads share count for less.
class TieredCode {
public:
  /// Over this many rows, quick code loses about the time that optimizing
  /// takes. Both grow with the size of the kernel.
  static constexpr uint64_t kRowsToRepay = 16 << 20;

  /// Returns code that an earlier process has left, or else null. With
  /// `compiles` it compiles instead of returning null.
  using Obtain =
      llvm::function_ref<std::shared_ptr<const Code>(Tier, bool compiles)>;

  /// While one thread optimizes, the others get quick code.
  std::pair<std::shared_ptr<const Code>, Tier>
  get(const Workload &work, uint64_t rowsToRepay, Obtain obtain);

private:
  /// Guards all but `quick`.
  std::mutex mutex;
  std::shared_ptr<const Code> optimized;
  bool wasSought = false, isOptimizing = false;
  uint64_t rowsPerThread = 0;

  std::mutex quickMutex;
  std::shared_ptr<const Code> quick;
};

} // namespace segfold

#endif // SEGFOLD_JIT_TIEREDCODE_H
