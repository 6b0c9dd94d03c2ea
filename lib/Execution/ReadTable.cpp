// Reads all of a table's rows, on several threads.

#include "Execution/ReadTable.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Chunk.h"
#include "Support/Cancellation.h"

using namespace segfold;

void segfold::readTable(
    const Snapshot &table, const ScanRequest &scan, Workspace &workspace,
    llvm::function_ref<void(size_t, unsigned, Batch)> consume) {
  if (table.sources.empty())
    return;
  arrow::MemoryPool *pool = getPool(workspace.options);
  std::mutex mutex;
  std::shared_ptr<Reader> reader = table.open(0, scan, pool);
  size_t opened = 1, nextPiece = 0, nextNumber = 0;
  auto work = [&](unsigned worker) {
    while (true) {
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
      own->read(piece, [&](Batch batch) {
        workspace.poll();
        consume(number, worker, std::move(batch));
      });
    }
  };
  uint64_t tasks = table.rows
                       ? *table.rows / (2 * kRowsPerTask)
                       : reader->countPieces() + table.sources.size() - 1;
  workspace.runWorkers(workspace.countWorkers(tasks), work);
  for (const SourcePtr &source : table.sources)
    source->checkUnchanged();
}
