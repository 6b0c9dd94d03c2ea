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
  /// Estimates the rows that are still to be folded, from the sources so far.
  uint64_t getRowsAhead() const { return std::max<int64_t>(rowsAhead, 0); }
  /// Is for the request's columns, and so many threads. It is known once `next`
  /// has given a task.
  Forecast getForecast(size_t threads) const {
    return {forecasts, static_cast<unsigned>(std::min(threads, expectedTasks))};
  }
  const SkippedRows &getSkippedRows() const { return skipped; }
  Coverage finish();

private:
  void locate(Extent extent);
  /// Tells the host's progress bar how many rows the scan has.
  void expectRows(uint64_t rows);
  /// The caller of these holds the mutex.
  void estimateRows();
  void openSource();
  void makeForecast();
  void addRows(size_t source, uint64_t rows, Skip skip);

  const Execution &execution;
  const Snapshot &table;
  ScanRequest scan;
  /// The call's progress before this scan.
  const uint64_t earlierProgress;
  /// The bytes of all sources, and the size of those whose rows are known.
  uint64_t allBytes = 0, measuredBytes = 0, measuredRows = 0;
  /// Each has one extent.
  std::vector<Covered> sources;
  /// With an extent: where each piece of each source starts, and the last ends.
  std::vector<std::vector<uint64_t>> starts;
  std::mutex mutex;
  std::shared_ptr<Reader> reader;
  size_t source = 0, piece = 0;
  /// Of the reader.
  std::vector<Piece> pieces;
  std::vector<ColumnForecast> forecasts;
  /// Is 0 until the forecast is made.
  size_t expectedTasks = 0;
  /// Of the sources so far: how many there are, and the rows to read in them.
  uint64_t openedSources = 0, openedRows = 0;
  std::atomic<int64_t> rowsAhead = 0;
  std::list<Task> shared;
  SkippedRows skipped;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_DISPATCHER_H
