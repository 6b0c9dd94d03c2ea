// Hands out a fact table's pieces, folds them, and merges the workers' groups.

#include "Execution/Scan.h"

#include "Execution/Evaluator.h"
#include "Execution/Workers.h"
#include "Grouping/GroupTable.h"
#include "Support/Cancellation.h"
#include "llvm/Support/Threading.h"

using namespace segfold;

/// The fewest rows in memory that repay a thread's start and its merge.
constexpr uint64_t kRowsPerThread = 1 << 18;

namespace {
/// Opens each source when its turn comes, so few are open at once.
class Dispatcher {
public:
  Dispatcher(const Execution &execution, const Snapshot &table,
             std::optional<Extent> extent);

  struct Task {
    std::shared_ptr<Reader> reader;
    size_t source, piece;
    /// The rows to fold, counted from the piece's first.
    Extent rows;
  };

  std::optional<Task> next();
  /// Notes that so many rows of a task were folded.
  void record(const Task &task, uint64_t rows);
  uint64_t getFoldedRows() const { return foldedRows; }
  Coverage finish();

private:
  void locate(Extent extent);

  const Execution &execution;
  const Snapshot &table;
  std::vector<ColumnRequest> requests;
  /// Each has one extent.
  std::vector<Covered> sources;
  /// With an extent: where each piece of each source starts, and the last ends.
  std::vector<std::vector<uint64_t>> starts;
  std::mutex mutex;
  std::shared_ptr<Reader> reader;
  size_t source = 0, piece = 0;
  std::atomic<uint64_t> foldedRows = 0;
};

class Worker {
public:
  Worker(const Execution &execution, RecordFunctions functions)
      : groups(execution.program, functions, execution.pool,
               execution.options.groupMemory),
        program(execution.program), evaluator(execution, 0),
        scan(execution, Program::kScanStage) {}

  void fold(Batch batch, Extent rows);

  GroupTable groups;

private:
  const Program &program;
  Evaluator evaluator;
  StageCall scan;
};
} // namespace

//===----------------------------------------------------------------------===//
// Dispatcher
//===----------------------------------------------------------------------===//

/// Returns the part of `extent` in the rows from `first` to `end`, counted from
/// `first`.
static Extent clip(Extent extent, uint64_t first, uint64_t end) {
  return {std::clamp(extent.lo, first, end) - first,
          std::clamp(extent.hi, first, end) - first};
}

Dispatcher::Dispatcher(const Execution &execution, const Snapshot &table,
                       std::optional<Extent> extent)
    : execution(execution), table(table),
      requests(execution.getRequests(0).first) {
  for (const SourcePtr &source : table.sources)
    sources.push_back({source->identity, 0, {Extent()}});
  if (extent)
    locate(*extent);
}

void Dispatcher::locate(Extent extent) {
  uint64_t first = 0;
  for (auto [index, read] : llvm::enumerate(sources)) {
    checkCancelled(execution.options.cancellation);
    std::unique_ptr<Reader> counter =
        table.open(index, requests, execution.pool);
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
         first, execution.program.tables[0], extent.lo, extent.hi);
}

std::optional<Dispatcher::Task> Dispatcher::next() {
  std::lock_guard lock(mutex);
  for (; source < sources.size(); ++source, piece = 0, reader.reset()) {
    Extent wanted = sources[source].extents[0];
    if (!starts.empty() && wanted.lo == wanted.hi)
      continue;
    if (!reader)
      reader = table.open(source, requests, execution.pool);
    while (piece < reader->countPieces()) {
      Task task{reader, source, piece++, {0, UINT64_MAX}};
      if (!starts.empty()) {
        // A file that has grown since it was counted is refused at the end.
        if (piece >= starts[source].size())
          break;
        task.rows =
            clip(wanted, starts[source][task.piece], starts[source][piece]);
      }
      if (task.rows.lo < task.rows.hi)
        return task;
    }
  }
  return std::nullopt;
}

void Dispatcher::record(const Task &task, uint64_t rows) {
  foldedRows += rows;
  if (!starts.empty())
    return;
  std::lock_guard lock(mutex);
  sources[task.source].extents[0].hi = sources[task.source].rows += rows;
}

Coverage Dispatcher::finish() {
  for (const SourcePtr &source : table.sources)
    source->checkUnchanged();
  std::vector<const Covered *> touched;
  for (const Covered &read : sources)
    if (starts.empty() || read.extents[0].lo < read.extents[0].hi)
      touched.push_back(&read);
  return Coverage(touched);
}

//===----------------------------------------------------------------------===//
// Workers
//===----------------------------------------------------------------------===//

void Worker::fold(Batch batch, Extent rows) {
  int64_t length = batch.rows;
  evaluator.setBatch(std::move(batch));
  llvm::SmallVector<Column> keys;
  for (unsigned key : program.keys)
    keys.push_back(evaluator.get(key));
  // Labels that only unselected rows have would cost time and memory.
  Column selection;
  if (program.selection && groups.wantsSelection())
    selection = evaluator.get(*program.selection);
  const Values::Lane *selected = selection.values && selection.codes.empty()
                                     ? &selection.values->getLane()
                                     : nullptr;
  GroupTable::Addressing addressing = groups.findOrCreateGroups(
      keys,
      selected ? static_cast<const uint8_t *>(selected->values) : nullptr);

  std::vector<StageCall::Input> inputs =
      evaluator.getInputs(Program::kScanStage);
  for (const auto &key : addressing.keys)
    inputs.push_back({key.column, Stage::Need::Values});
  scan.begin(length, inputs, nullptr, groups.getGroupClass());
  for (const auto &key : addressing.keys) {
    scan.addNumber(key.null);
    scan.addNumber(key.stride);
  }
  if (!keys.empty()) {
    scan.addNumber(addressing.origin);
    scan.addNumber(groups.getCapacity());
  }
  scan.addExtent(rows);
  scan.addBuffer(groups.getRecords(), groups.getCapacity());
  scan.finish();
}

static unsigned countThreads(const RunOptions &options, const Snapshot &table,
                             std::optional<Extent> extent) {
  constexpr uint64_t kMaxThreads = 1024;
  uint64_t useful = kMaxThreads;
  if (extent || table.memory)
    useful = (extent ? extent->hi - extent->lo : table.memory->getRows()) /
             kRowsPerThread;
  if (useful <= 1)
    return 1;
  uint64_t allowed = options.threads
                         ? options.threads
                         : llvm::hardware_concurrency().compute_thread_count();
  return std::min({allowed, useful, kMaxThreads});
}

Folded segfold::foldTable(const Execution &execution, RecordFunctions functions,
                          const Snapshot &table, std::optional<Extent> extent) {
  const RunOptions &options = execution.options;
  Dispatcher dispatcher(execution, table, extent);
  std::stop_source abandoned;
  auto poll = [&] {
    if (options.progress)
      options.progress(dispatcher.getFoldedRows());
  };

  Worker first(execution, functions);
  std::vector<std::unique_ptr<Worker>> others(
      countThreads(options, table, extent) - 1);
  auto drain = [&](Worker &worker) {
    while (std::optional<Dispatcher::Task> task = dispatcher.next()) {
      uint64_t start = 0;
      task->reader->read(task->piece, [&](Batch batch) {
        checkCancelled(options.cancellation);
        checkCancelled(abandoned.get_token());
        Extent rows = clip(task->rows, start, start + batch.rows);
        start += batch.rows;
        if (rows.lo < rows.hi)
          worker.fold(std::move(batch), rows);
        dispatcher.record(*task, rows.hi - rows.lo);
        if (&worker == &first)
          poll();
      });
    }
  };
  auto work = [&](unsigned index) {
    if (!index)
      return drain(first);
    others[index - 1] = std::make_unique<Worker>(execution, functions);
    drain(*others[index - 1]);
  };
  try {
    runWorkers(others.size() + 1, options, work, poll,
               [&] { abandoned.request_stop(); });
  } catch (const Error &error) {
    // A file that is being rewritten can look corrupt.
    if (error.code() == ErrorCode::Corrupt)
      dispatcher.finish();
    throw;
  }

  for (std::unique_ptr<Worker> &other : others) {
    checkCancelled(options.cancellation);
    if (other)
      first.groups.merge(std::move(other->groups));
    other.reset();
  }
  return {first.groups.take(), dispatcher.finish()};
}
