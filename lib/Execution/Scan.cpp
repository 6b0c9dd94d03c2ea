// Folds a table's pieces on several threads, and merges the workers' groups.

#include "Execution/Scan.h"

#include "Execution/Accumulator.h"
#include "Execution/Dispatcher.h"

#include <deque>

using namespace segfold;

/// The fewest rows in memory that repay a thread's start and its merge.
constexpr uint64_t kRowsPerThread = 1 << 18;

namespace {
/// Asks for the columns that any target reads, each once, and for the rows that
/// any may select.
struct SharedRequest {
  explicit SharedRequest(llvm::ArrayRef<ScanTarget> targets);

  ScanRequest scan;
  /// For each target, the places of its own columns in that.
  std::vector<std::vector<size_t>> places;
};
} // namespace

SharedRequest::SharedRequest(llvm::ArrayRef<ScanTarget> targets) {
  std::vector<ColumnRequest> &requests = scan.columns;
  std::vector<RowFilter> filters;
  for (const ScanTarget &target : targets) {
    std::vector<size_t> &own = places.emplace_back();
    ScanRequest wanted = target.execution->getScanRequest();
    for (const ColumnRequest &request : wanted.columns) {
      own.push_back(llvm::find_if(requests,
                                  [&](const ColumnRequest &other) {
                                    return other.name == request.name &&
                                           other.type == request.type;
                                  }) -
                    requests.begin());
      if (own.back() == requests.size())
        requests.push_back(request);
      requests[own.back()].wantsCodes |= request.wantsCodes;
      requests[own.back()].isOnlyKey &= request.isOnlyKey;
    }
    filters.push_back(wanted.filter.replaceTests([&](RowFilter::Test test) {
      test.column = own[test.column];
      return RowFilter(std::move(test));
    }));
  }
  scan.filter = RowFilter::anyOf(std::move(filters));
  scan.isFolded = true;
  scan.workspace = &targets[0].execution->workspace;
  scan.level = targets[0].execution->level;
}

static unsigned countThreads(const Workspace &workspace, const Snapshot &table,
                             std::optional<Extent> extent) {
  return workspace.countWorkers(
      (extent ? extent->hi - extent->lo : table.rows.value_or(UINT64_MAX)) /
      kRowsPerThread);
}

Folded segfold::scanTable(llvm::ArrayRef<ScanTarget> targets,
                          const Snapshot &table, std::optional<Extent> extent) {
  Workspace &workspace = targets[0].execution->workspace;
  SharedRequest shared(targets);
  Dispatcher dispatcher(*targets[0].execution, table, shared.scan, extent);

  // For each thread that has had rows, an accumulator for each target.
  using Worker = std::deque<Accumulator>;
  std::vector<Worker> workers(countThreads(workspace, table, extent));
  auto prepare = [&](Worker &worker, const Forecast &forecast) {
    for (auto [target, places] : llvm::zip_equal(targets, shared.places))
      worker.emplace_back(target, places, targets.size(), forecast);
  };
  auto work = [&](unsigned index) {
    Worker &worker = workers[index];
    while (std::optional<Dispatcher::Task> task = dispatcher.next()) {
      uint64_t start = 0;
      task->reader->read(task->piece, [&](const Batch &batch) {
        Extent rows = clip(task->rows, start, start + batch.rows);
        start += batch.rows;
        dispatcher.record(*task, rows.hi - rows.lo, batch.skip);
        if (rows.lo < rows.hi && batch.skip == Skip::None) {
          if (worker.empty())
            prepare(worker, dispatcher.getForecast(workers.size()));
          for (Accumulator &own : worker)
            own.fold(batch, rows, dispatcher.getRowsAhead());
        }
        workspace.poll();
      });
      dispatcher.retire(*task);
    }
  };
  try {
    workspace.runWorkers(workers.size(), work);
  } catch (const Error &error) {
    // A file that is being rewritten can look corrupt.
    if (error.code() == ErrorCode::Corrupt)
      dispatcher.finish();
    throw;
  }

  Folded folded{{}, dispatcher.finish(), dispatcher.getSkippedRows()};
  for (auto [index, target] : llvm::enumerate(targets)) {
    std::vector<Accumulator *> all;
    for (Worker &worker : workers)
      if (!worker.empty())
        all.push_back(&worker[index]);
    folded.groups.push_back(Accumulator::gather(target, all));
  }
  return folded;
}

/// Folds a piece's first batch that is not skipped, and says how.
static std::vector<std::string>
tryFirstBatch(llvm::ArrayRef<ScanTarget> targets, const SharedRequest &shared,
              Reader &reader, size_t piece) {
  struct Tried {};
  std::vector<std::string> strategies;
  try {
    reader.read(piece, [&](const Batch &batch) {
      if (batch.skip != Skip::None)
        return;
      for (auto [target, places] : llvm::zip_equal(targets, shared.places)) {
        Accumulator accumulator(target, places);
        accumulator.fold(batch, {0, static_cast<uint64_t>(batch.rows)});
        strategies.push_back(accumulator.describeStrategy());
      }
      throw Tried();
    });
  } catch (const Tried &) {
    return strategies;
  }
  return {};
}

ScanPreview segfold::previewScan(llvm::ArrayRef<ScanTarget> targets,
                                 const Snapshot &table) {
  const Execution &execution = *targets[0].execution;
  SharedRequest shared(targets);
  ScanPreview preview;
  for (const ColumnRequest &request : shared.scan.columns)
    preview.columns.push_back(request.name);
  for (; preview.sources < table.sources.size(); ++preview.sources) {
    execution.workspace.poll();
    std::unique_ptr<Reader> reader =
        table.open(preview.sources, shared.scan, execution.pool);
    for (size_t piece = 0; piece < reader->countPieces(); ++piece) {
      Piece known = reader->describe(piece);
      preview.rows = preview.rows && known.rows
                         ? std::optional(*preview.rows + *known.rows)
                         : std::nullopt;
      preview.excludedSources += !piece && known.skip == Skip::Folder;
      if (known.skip != Skip::None) {
        preview.skipped[known.skip] += known.rows.value_or(0);
        continue;
      }
      if (uint64_t excluded = reader->countExcludedRows(piece))
        preview.skipped[Skip::PageIndex] += excluded;
      if (preview.strategies.empty() && execution.subplan.grouping)
        preview.strategies = tryFirstBatch(targets, shared, *reader, piece);
    }
  }
  return preview;
}
