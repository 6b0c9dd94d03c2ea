// The threads, memory and temporary files of one call.

#include "Support/Workspace.h"

#include "Support/Cancellation.h"
#include "Support/Uri.h"
#include "Support/Workers.h"
#include "llvm/ADT/ScopeExit.h"

using namespace segfold;

Workspace::Workspace(const RunOptions &options, FileSystem &files)
    : options(options), threads(countAllowedThreads(options)), files(files),
      budget(getMemoryBudget(options)),
      held(std::make_shared<std::atomic<uint64_t>>()) {
  requirePlainPath(options.tempFolder.native(), "temporary files");
}

Workspace::Reservation Workspace::reserve(uint64_t bytes) {
  *held += bytes;
  return {held.get(), [held = held, bytes](const void *) { *held -= bytes; }};
}

Workspace::SpillFile Workspace::createSpillFile() {
  if (!options.tempFolder.empty()) {
    files.createDirectory(options.tempFolder);
    return files.createTemporary(options.tempFolder);
  }
  const char *folder = std::getenv("TMPDIR");
  return files.createTemporary(folder && *folder ? folder : "/tmp");
}

Workspace::SpillFile Workspace::getSharedSpillFile() {
  std::lock_guard lock(mutex);
  SpillFile file = sharedFile.lock();
  if (!file)
    sharedFile = file = createSpillFile();
  return file;
}

void Workspace::poll() {
  checkCancelled(options.cancellation);
  // Only the first failure reaches the caller.
  if (isAbandoned)
    fail(ErrorCode::Cancelled, "another worker has failed");
  if (options.progress && std::this_thread::get_id() == caller)
    options.progress(progress);
}

unsigned Workspace::countWorkers(uint64_t tasks) const {
  return hasWorkers ? 1 : std::clamp<uint64_t>(tasks, 1, threads);
}

void Workspace::runWorkers(unsigned count,
                           llvm::function_ref<void(unsigned)> work) {
  if (count == 1)
    return work(0);
  hasWorkers = true;
  auto reset = llvm::make_scope_exit([&] { isAbandoned = hasWorkers = false; });
  segfold::runWorkers(
      count, options, work, [&] { poll(); }, [&] { isAbandoned = true; });
}

void Workspace::forEach(size_t tasks, unsigned workers,
                        llvm::function_ref<void(size_t, unsigned)> work) {
  std::atomic<size_t> next = 0;
  runWorkers(workers, [&](unsigned worker) {
    for (size_t task = next++; task < tasks; task = next++) {
      poll();
      work(task, worker);
    }
  });
}

void Workspace::forEach(size_t tasks, llvm::function_ref<void(size_t)> work) {
  forEach(tasks, countWorkers(tasks),
          [&](size_t task, unsigned) { work(task); });
}

void Workspace::forEachRange(size_t items,
                             llvm::function_ref<void(size_t, size_t)> work) {
  constexpr size_t kItems = 1 << 16;
  forEach((items + kItems - 1) / kItems, [&](size_t task) {
    work(task * kItems, std::min(items, (task + 1) * kItems));
  });
}
