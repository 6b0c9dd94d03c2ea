// Runs one job on several threads.

#include "Support/Workers.h"

#include "Support/Machine.h"
#include "Support/Memory.h"
#include "llvm/Support/Threading.h"

#include <condition_variable>
#include <thread>

using namespace segfold;

namespace {
/// Outlives the call, for the tasks that start too late.
struct Crew {
  std::mutex mutex;
  std::condition_variable finished;
  unsigned running = 0;
  bool isClosed = false;
};
} // namespace

/// Returns whether the thread started. The C library aborts if a new thread
/// cannot get its thread-local data, so none starts when memory is short.
static bool tryToStart(std::vector<std::jthread> &threads,
                       std::function<void()> task) {
  constexpr size_t kThreadBytes = 256 << 20;
  if (!hasHeadroom(kThreadBytes))
    return false;
  try {
    threads.emplace_back([task = std::move(task)] {
      // This allocates the data that throwing needs, while there is room.
      std::ignore = std::current_exception();
      task();
    });
  } catch (const std::system_error &) {
    return false;
  }
  return true;
}

uint64_t segfold::getMemoryBudget(const RunOptions &options) {
  return options.memory ? options.memory : getMachineLimits().memory / 4 * 3;
}

unsigned segfold::countAllowedThreads(const RunOptions &options) {
  constexpr unsigned kMaxThreads = 1024;
  // A thread's batches take about this much, whatever the budget.
  constexpr uint64_t kBatchBytes = 32 << 20;
  if (options.threads)
    return std::min(kMaxThreads, options.threads);
  return std::min<uint64_t>(
      {kMaxThreads, llvm::hardware_concurrency().compute_thread_count(),
       getMachineLimits().cores,
       std::max<uint64_t>(2, getMemoryBudget(options) / kBatchBytes)});
}

void segfold::runWorkers(unsigned count, const RunOptions &options,
                         llvm::function_ref<void(unsigned)> work,
                         llvm::function_ref<void()> poll,
                         llvm::function_ref<void()> abandon) {
  auto crew = std::make_shared<Crew>();
  std::exception_ptr failure;
  auto attempt = [&](llvm::function_ref<void()> step) {
    try {
      step();
    } catch (...) {
      std::lock_guard lock(crew->mutex);
      if (!failure)
        failure = std::current_exception();
      abandon();
    }
  };
  auto help = [crew, &attempt, &work](unsigned worker) {
    std::unique_lock lock(crew->mutex);
    if (crew->isClosed)
      return;
    ++crew->running;
    lock.unlock();
    attempt([&] { work(worker); });
    lock.lock();
    --crew->running;
    crew->finished.notify_all();
  };

  // Threads are not pooled, so a process can fork between calls.
  std::vector<std::jthread> threads;
  attempt([&] {
    for (unsigned worker = 1; worker < count; ++worker)
      if (options.executor)
        options.executor([help, worker] { help(worker); });
      else if (!tryToStart(threads, [help, worker] { help(worker); }))
        break;
    work(0);
  });

  std::unique_lock lock(crew->mutex);
  crew->isClosed = true;
  while (!crew->finished.wait_for(lock, std::chrono::milliseconds(20),
                                  [&] { return !crew->running; })) {
    bool isHealthy = !failure;
    lock.unlock();
    if (isHealthy)
      attempt(poll);
    lock.lock();
  }
  lock.unlock();
  if (failure)
    std::rethrow_exception(failure);
}
