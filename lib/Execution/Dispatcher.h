// Hands out a table's pieces to the workers.

#ifndef SEGFOLD_EXECUTION_DISPATCHER_H
#define SEGFOLD_EXECUTION_DISPATCHER_H

#include "Execution/Scan.h"

#include <atomic>
#include <list>

namespace segfold {

/// Returns the part of `extent` in the rows from `first` to `end`, counted from
/// `first`.
Extent clip(Extent extent, uint64_t first, uint64_t end);

/// Opens each source when its turn comes, so few are open at once.
class Dispatcher {
public:
  Dispatcher(const Execution &execution, const Snapshot &table,
             ScanRequest scan, std::optional<Extent> extent);

  struct Task {
    std::shared_ptr<Reader> reader;
    size_t source, piece;
    /// The rows to fold, counted from the piece's first.
    Extent rows;
  };

  /// Passes over the skipped pieces whose rows are known. Once every piece has
  /// a worker, it hands out again those that several may share.
  std::optional<Task> next();
  /// Notes that so many rows of a task were folded, or skipped.
  void record(const Task &task, uint64_t rows, Skip skip);
  /// Notes that a task has no batch left to give.
  void retire(const Task &task);
  uint64_t getFoldedRows() const { return foldedRows; }
  const SkippedRows &getSkippedRows() const { return skipped; }
  Coverage finish();

private:
  void locate(Extent extent);
  /// The caller holds the mutex.
  void addRows(size_t source, uint64_t rows, Skip skip);

  const Execution &execution;
  const Snapshot &table;
  ScanRequest scan;
  /// Each has one extent.
  std::vector<Covered> sources;
  /// With an extent: where each piece of each source starts, and the last ends.
  std::vector<std::vector<uint64_t>> starts;
  std::mutex mutex;
  std::shared_ptr<Reader> reader;
  size_t source = 0, piece = 0;
  std::list<Task> shared;
  std::atomic<uint64_t> foldedRows = 0;
  SkippedRows skipped;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_DISPATCHER_H
