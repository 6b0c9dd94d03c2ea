// Hands out a table's pieces, and notes which rows were folded.

#include "Execution/Dispatcher.h"

#include "Support/Cancellation.h"

using namespace segfold;

Extent segfold::clip(Extent extent, uint64_t first, uint64_t end) {
  return {std::clamp(extent.lo, first, end) - first,
          std::clamp(extent.hi, first, end) - first};
}

Dispatcher::Dispatcher(const Execution &execution, const Snapshot &table,
                       ScanRequest scan, std::optional<Extent> extent)
    : execution(execution), table(table), scan(std::move(scan)),
      earlierProgress(execution.workspace.getProgress()) {
  for (const SourcePtr &source : table.sources) {
    sources.push_back({source->identity, 0, {Extent()}});
    allBytes += source->countBytes();
  }
  if (extent)
    locate(*extent);
  expectRows(extent ? extent->hi - extent->lo : table.rows.value_or(0));
  // It may make the codes that it keeps, for which it wants all threads.
  if (table.getKept() && !sources.empty())
    openSource();
}

void Dispatcher::locate(Extent extent) {
  uint64_t first = 0;
  for (auto [index, read] : llvm::enumerate(sources)) {
    checkCancelled(execution.options.cancellation);
    std::unique_ptr<Reader> counter = table.open(index, scan, execution.pool);
    std::vector<uint64_t> &pieces = starts.emplace_back(1, 0);
    for (size_t i = 0; i < counter->countPieces(); ++i)
      pieces.push_back(pieces.back() + counter->countRows(i));
    read.rows = pieces.back();
    read.extents[0] = clip(extent, first, first + read.rows);
    first += read.rows;
  }
  if (extent.lo > extent.hi || extent.hi > first)
    fail(ErrorCode::ExtentOutOfRange,
         "expected an extent within the {0} rows of '{1}', got {2} to {3}",
         first, execution.subplan.tableNames[0], extent.lo, extent.hi);
}

void Dispatcher::expectRows(uint64_t rows) {
  if (execution.subplan.phase == Phase::Base)
    execution.workspace.expectedProgress = rows ? earlierProgress + rows : 0;
}

/// Takes the sources to come to have as many rows in a byte as those so far.
void Dispatcher::estimateRows() {
  uint64_t rows = 0, bytes = table.sources[source]->countBytes();
  for (const Piece &known : pieces)
    rows += known.rows.value_or(0);
  if (!rows || !bytes || !starts.empty())
    return;
  measuredRows += rows;
  measuredBytes += bytes;
  expectRows(static_cast<uint64_t>(static_cast<double>(allBytes) /
                                   static_cast<double>(measuredBytes) *
                                   static_cast<double>(measuredRows)));
}

void Dispatcher::openSource() {
  reader = table.open(source, scan, execution.pool);
  pieces.clear();
  uint64_t rows = 0;
  for (size_t index = 0; index < reader->countPieces(); ++index)
    if (pieces.emplace_back(reader->describe(index)).skip == Skip::None)
      rows += pieces.back().rows.value_or(0);
  if (Extent wanted = sources[source].extents[0]; !starts.empty())
    rows = std::min(rows, wanted.hi - wanted.lo);
  estimateRows();
  openedRows += rows;
  // The sources to come may be skipped, or be a partition's small segments. So
  // no more of them count than have been seen.
  uint64_t counted = std::min(++openedSources, sources.size() - source - 1);
  rowsAhead = static_cast<int64_t>(rows + openedRows / openedSources * counted);
}

void Dispatcher::makeForecast() {
  forecasts.resize(scan.columns.size());
  expectedTasks = sources.size() - source - 1;
  for (auto [index, known] : llvm::enumerate(pieces)) {
    if (known.skip != Skip::None)
      continue;
    expectedTasks += known.isShared ? UINT_MAX : 1;
    for (auto [column, forecast] : llvm::enumerate(forecasts))
      forecast = forecast.join(reader->forecast(index, column));
  }
  expectedTasks = std::max<size_t>(expectedTasks, 1);
}

std::optional<Dispatcher::Task> Dispatcher::next() {
  std::lock_guard lock(mutex);
  for (; source < sources.size(); ++source, piece = 0, reader.reset()) {
    Extent wanted = sources[source].extents[0];
    if (!starts.empty() && wanted.lo == wanted.hi)
      continue;
    checkCancelled(execution.options.cancellation);
    if (!reader)
      openSource();
    while (piece < pieces.size()) {
      Task task{reader, source, piece++, {0, UINT64_MAX}};
      if (!starts.empty()) {
        // A file that has grown since it was counted is refused at the end.
        if (piece >= starts[source].size())
          break;
        task.rows =
            clip(wanted, starts[source][task.piece], starts[source][piece]);
      }
      if (task.rows.lo >= task.rows.hi)
        continue;
      Piece known = pieces[task.piece];
      if (!starts.empty())
        known.rows = starts[source][piece] - starts[source][task.piece];
      if (known.skip != Skip::None && known.rows) {
        // Its rows count as folded, though they are not read.
        addRows(source, std::min(task.rows.hi, *known.rows) - task.rows.lo,
                known.skip);
        continue;
      }
      if (!expectedTasks)
        makeForecast();
      // An extent needs the rows in their order.
      if (known.isShared && starts.empty())
        shared.push_back(task);
      return task;
    }
  }
  if (shared.empty())
    return std::nullopt;
  // Idle workers spread over them.
  shared.splice(shared.end(), shared, shared.begin());
  return shared.back();
}

void Dispatcher::addRows(size_t index, uint64_t rows, Skip skip) {
  if (execution.subplan.phase == Phase::Base)
    execution.workspace.addProgress(rows);
  if (skip != Skip::None && rows)
    skipped[skip] += rows;
  if (starts.empty())
    sources[index].extents[0].hi = sources[index].rows += rows;
}

void Dispatcher::record(const Task &task, uint64_t rows, Skip skip) {
  std::lock_guard lock(mutex);
  addRows(task.source, rows, skip);
  rowsAhead -= static_cast<int64_t>(rows);
}

void Dispatcher::retire(const Task &task) {
  std::lock_guard lock(mutex);
  shared.remove_if([&](const Task &other) {
    return other.source == task.source && other.piece == task.piece;
  });
}

Coverage Dispatcher::finish() {
  checkAllUnchanged(table.sources);
  std::vector<const Covered *> touched;
  for (const Covered &read : sources)
    if (starts.empty() || read.extents[0].lo < read.extents[0].hi)
      touched.push_back(&read);
  return Coverage(touched);
}
