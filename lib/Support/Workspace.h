// The threads, memory and temporary files of one call.

#ifndef SEGFOLD_SUPPORT_WORKSPACE_H
#define SEGFOLD_SUPPORT_WORKSPACE_H

#include "Support/FileSystem.h"
#include "segfold/RunOptions.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <atomic>
#include <mutex>
#include <thread>

namespace segfold {

/// A third of the memory budget is for what the call holds between its steps,
/// which goes to disk when that is full. The threads share half, and size their
/// tables and buffers to fit. The rest is for freed pages that the allocator
/// keeps. Any thread may use this.
class Workspace {
public:
  /// The thread that makes it is the one that calls the host back.
  explicit Workspace(const RunOptions &options,
                     FileSystem &files = FileSystem::getReal());

  uint64_t getBudget() const { return budget; }
  uint64_t getThreadShare() const { return budget / 2 / threads; }

  /// Counts bytes as held until its last copy is gone. It may outlive this.
  using Reservation = std::shared_ptr<const void>;
  Reservation reserve(uint64_t bytes);
  /// Whether more is held than the budget allows.
  bool isFull() const { return *held > budget / 3; }

  using SpillFile = std::shared_ptr<FileSystem::TemporaryFile>;
  SpillFile createSpillFile();
  /// Returns a file for all that would not repay its own.
  SpillFile getSharedSpillFile();

  /// Counts rows for the host's progress callback.
  void addProgress(uint64_t rows) { progress += rows; }
  uint64_t getProgress() const { return progress; }
  /// Throws if the call is cancelled, or if another worker has failed. On the
  /// caller's thread it also reports the progress.
  void poll();

  /// Returns how many workers are to share so many tasks: at least one, and
  /// just one for a job within another.
  unsigned countWorkers(uint64_t tasks) const;
  /// As `segfold::runWorkers`.
  void runWorkers(unsigned count, llvm::function_ref<void(unsigned)> work);
  /// Runs the tasks on `workers` threads at most, and starts them in order.
  void forEach(size_t tasks, unsigned workers,
               llvm::function_ref<void(size_t task, unsigned worker)> work);
  void forEach(size_t tasks, llvm::function_ref<void(size_t task)> work);
  /// Divides so many small items into tasks. Each starts at a multiple of 64.
  void forEachRange(size_t items,
                    llvm::function_ref<void(size_t first, size_t end)> work);

  const RunOptions &options;
  /// It may be changed between jobs.
  unsigned threads;
  /// An estimate of the progress when the scan in hand ends, or 0 for none.
  std::atomic<uint64_t> expectedProgress = 0;

private:
  FileSystem &files;
  const uint64_t budget;
  const std::shared_ptr<std::atomic<uint64_t>> held;
  std::mutex mutex;
  std::weak_ptr<FileSystem::TemporaryFile> sharedFile;

  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<uint64_t> progress = 0;
  bool hasWorkers = false;
  std::atomic<bool> isAbandoned = false;
};

} // namespace segfold

#endif // SEGFOLD_SUPPORT_WORKSPACE_H
