// How a call on tables may use the machine.

#ifndef SEGFOLD_RUNOPTIONS_H
#define SEGFOLD_RUNOPTIONS_H

#include "segfold/CsvOptions.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

namespace arrow {
class MemoryPool;
} // namespace arrow

namespace segfold {

/// Apart from `csv` and `unionByName` none of these changes an answer, except
/// that sums of floats may round differently on other threads or CPUs. A call
/// borrows its options, and uses no callback after it returns.
struct RunOptions {
  /// The most threads, the caller's among them. 0 means one for each core
  /// that the process may use.
  unsigned threads = 0;
  /// Runs a task on another thread. Without it, the call starts its own. The
  /// call never waits for a task that has not started.
  std::function<void(std::function<void()>)> executor;
  /// It outlives the results. Null means Arrow's default pool.
  arrow::MemoryPool *pool = nullptr;
  /// The most bytes in one thread's table of groups. Past it the call throws
  /// `Limit`, where `memory` would make it spill.
  uint64_t groupMemory = UINT64_MAX;

  /// Is told the rows done so far, on the caller's thread. What it throws stops
  /// the call, and reaches the caller.
  std::function<void(uint64_t rows)> progress;
  /// A request to stop makes the call throw `Cancelled`.
  std::stop_token cancellation;
  /// Is told what is worth a notice but is no failure, on the caller's thread.
  std::function<void(std::string_view message)> log;
  /// Is told the seconds that each phase took, on the caller's thread.
  std::function<void(std::string_view phase, double seconds)> timing;

  /// LLVM's name for a CPU, such as "x86-64-v3". Empty means this machine's.
  std::string cpu;
  /// For the tables that a query or a plan names by their paths.
  CsvOptions csv;

  /// Is told how many of the fact table's rows a fold did not have to read,
  /// once for each thing that showed it, such as "statistics". It is called on
  /// the caller's thread.
  std::function<void(uint64_t rows, std::string_view cause)> skipped;

  /// Where compiled kernels are kept for later processes. It is made if it is
  /// missing, and ignored if other users may write to it. Empty means nowhere.
  std::filesystem::path cacheFolder;

  /// The bytes that a call's groups, sorts and joined tables may take, on all
  /// threads together. Groups and sorts beyond that go to temporary files. 0
  /// means three quarters of the machine's memory, or of its container's.
  uint64_t memory = 0;
  /// Where those files go. It is made if it is missing. Empty means `$TMPDIR`,
  /// or else `/tmp`.
  std::filesystem::path tempFolder;

  /// As in `TableOptions`, for the tables that are named by their paths.
  bool unionByName = false;
};

} // namespace segfold

#endif // SEGFOLD_RUNOPTIONS_H
