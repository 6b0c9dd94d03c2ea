// Runs one job on several threads.

#ifndef SEGFOLD_SUPPORT_WORKERS_H
#define SEGFOLD_SUPPORT_WORKERS_H

#include "segfold/RunOptions.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace segfold {

/// Returns the bytes that a call may use.
uint64_t getMemoryBudget(const RunOptions &options);
/// Returns the most threads that a call may use.
unsigned countAllowedThreads(const RunOptions &options);

/// Calls `work(0)` on this thread, and `work(1)` and up on others. Workers take
/// their tasks from a shared list, so one that a busy executor has not started
/// by the end of the first is not run, nor waited for. Nor is one whose thread
/// the system refuses.
///
/// While it waits, this thread calls `poll`. The first exception of either is
/// rethrown at the end; `abandon` is called at once, to stop the others.
void runWorkers(unsigned count, const RunOptions &options,
                llvm::function_ref<void(unsigned)> work,
                llvm::function_ref<void()> poll,
                llvm::function_ref<void()> abandon);

} // namespace segfold

#endif // SEGFOLD_SUPPORT_WORKERS_H
