// Chooses between a kernel's tiers.

#include "JIT/TieredCode.h"

#include "llvm/ADT/ScopeExit.h"

using namespace segfold;

std::pair<std::shared_ptr<const Code>, Tier>
TieredCode::get(const Workload &work, uint64_t rowsToRepay, Obtain obtain) {
  std::unique_lock lock(mutex);
  if (!std::exchange(wasSought, true))
    optimized = obtain(Tier::Optimized, /*compiles=*/false);
  rowsPerThread += work.rows / work.threads;
  if (!optimized && !isOptimizing &&
      rowsPerThread + work.rowsAhead / work.threads >= rowsToRepay) {
    isOptimizing = true;
    std::shared_ptr<const Code> code;
    auto publish = llvm::make_scope_exit([&] {
      lock.lock();
      optimized = code;
      isOptimizing = false;
    });
    lock.unlock();
    code = obtain(Tier::Optimized, /*compiles=*/true);
  }
  if (optimized)
    return {optimized, Tier::Optimized};
  lock.unlock();

  std::lock_guard making(quickMutex);
  if (!quick)
    quick = obtain(Tier::Quick, /*compiles=*/true);
  return {quick, Tier::Quick};
}
