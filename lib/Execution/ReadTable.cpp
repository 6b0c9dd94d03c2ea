// Reads all of a table's rows, on several threads.

#include "Execution/ReadTable.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Chunk.h"
#include "Support/Cancellation.h"
#include "Tables/Concatenate.h"
#include "llvm/ADT/DenseSet.h"

#include <arrow/memory_pool.h>
#include <arrow/util/byte_size.h>

using namespace segfold;

void segfold::readTable(
    const Snapshot &table, ScanRequest scan, Workspace &workspace,
    llvm::function_ref<bool(size_t, unsigned, Batch)> consume) {
  struct Enough {};
  if (table.sources.empty())
    return;
  arrow::MemoryPool *pool = getPool(workspace.options);
  scan.workspace = &workspace;
  std::atomic<bool> hasEnough = false;
  std::mutex mutex;
  std::shared_ptr<Reader> reader = table.open(0, scan, pool);
  size_t opened = 1, nextPiece = 0, nextNumber = 0;
  auto work = [&](unsigned worker) {
    while (!hasEnough) {
      std::unique_lock lock(mutex);
      for (; nextPiece == reader->countPieces(); nextPiece = 0) {
        if (opened == table.sources.size())
          return;
        checkCancelled(workspace.options.cancellation);
        reader = table.open(opened++, scan, pool);
      }
      std::shared_ptr<Reader> own = reader;
      size_t piece = nextPiece++, number = nextNumber++;
      lock.unlock();
      try {
        if (own->describe(piece).skip == Skip::None)
          own->read(piece, [&](Batch batch) {
            workspace.poll();
            if (batch.skip == Skip::None &&
                !consume(number, worker, std::move(batch)))
              throw Enough();
          });
      } catch (const Enough &) {
        hasEnough = true;
      }
    }
  };
  uint64_t tasks = table.rows
                       ? *table.rows / (2 * kRowsPerTask)
                       : reader->countPieces() + table.sources.size() - 1;
  workspace.runWorkers(workspace.countWorkers(tasks), work);
  checkAllUnchanged(table.sources);
}

/// Counts an array once, however many batches have it as their dictionary.
static uint64_t countNewBytes(const Batch &batch,
                              llvm::DenseSet<const Values *> &seen) {
  uint64_t bytes = 0;
  for (const Column &column : batch.columns)
    for (const Values *values : {column.values.get(), column.getRows().get()})
      if (seen.insert(values).second)
        bytes += arrow::util::ReferencedBufferSize(*values->data)
                     .ValueOr(sizeof(arrow::BinaryViewType::c_type) *
                              values->getLength());
  return bytes;
}

LoadedTable segfold::loadTable(const Snapshot &table, std::string_view name,
                               const std::vector<ColumnRequest> &columns,
                               Workspace &workspace) {
  uint64_t mostBytes = getJoinedTableBytes(workspace);
  KeptColumns *kept = table.getKept();
  std::mutex mutex;
  std::multimap<size_t, Batch> batches;
  llvm::DenseSet<const Values *> seen;
  uint64_t bytes = 0;
  readTable(
      table, {columns}, workspace, [&](size_t piece, unsigned, Batch batch) {
        std::lock_guard lock(mutex);
        if (bytes += kept ? 0 : countNewBytes(batch, seen); bytes > mostBytes)
          fail(ErrorCode::Limit,
               "the joined table '{0}' needs more than the memory budget of "
               "{1} MiB; "
               "raise that, or put the larger table first",
               name, workspace.getBudget() >> 20);
        batches.emplace(piece, std::move(batch));
        return true;
      });

  LoadedTable whole{{}, workspace.reserve(bytes)};
  for (const auto &[piece, batch] : batches)
    whole.rows.rows += batch.rows;
  for (auto [index, request] : llvm::enumerate(columns)) {
    std::vector<Column> parts;
    for (auto &[piece, batch] : batches)
      parts.push_back(std::move(batch.columns[index]));
    auto join = [&] {
      return concatenate(parts, request, workspace,
                         kept ? arrow::default_memory_pool()
                              : getPool(workspace.options));
    };
    std::string key =
        llvm::formatv("column {0} {1} {2} {3}", request.wantsCodes,
                      request.isKey, request.type.str(), request.name);
    whole.rows.columns.push_back(
        kept ? *kept->get<Column>(key, KeptColumns::kWhole, join) : join());
  }
  return whole;
}
