// Sorted runs of rows, spilled to one scratch file.

#ifndef SEGFOLD_STORE_RUNS_H
#define SEGFOLD_STORE_RUNS_H

#include "Formats/Parquet/ParquetFile.h"
#include "Store/Streams.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace segfold {

/// Each column is cut into blocks at the same rows. A run can therefore be
/// written a column at a time, and read a block of rows at a time.
struct Run {
  struct Block {
    int64_t offset, bytes;
  };
  std::vector<std::vector<Block>> columns;
};

class RunFile {
public:
  RunFile(FileSystem &fs, FileSystem::Path path,
          std::shared_ptr<arrow::Schema> schema, uint64_t blockBytes,
          arrow::MemoryPool *pool);

  /// May give text as a dictionary array.
  using ColumnLoader =
      llvm::function_ref<std::shared_ptr<arrow::Array>(int column)>;

  /// Sorts rows of about `bytes` by `keys`: ascending, nulls last, and stable.
  /// It loads each column once, and holds only the keys and one more.
  Run sort(ColumnLoader load, llvm::ArrayRef<int> keys, uint64_t bytes);

  /// Adds rows that are already in order to the end of a run.
  void extend(Run &run, const arrow::RecordBatch &rows);

  /// Makes all that was written readable.
  void flush();
  /// The run outlives the batches.
  ParquetFile::Batches read(const Run &run) const;

private:
  void write(Run &run, int column, const std::shared_ptr<arrow::Array> &values);

  FileSystem &fs;
  FileSystem::Path path;
  std::shared_ptr<arrow::Schema> schema;
  uint64_t blockBytes;
  arrow::MemoryPool *pool;
  OutputFile output;
  InputPtr input;
};

} // namespace segfold

#endif // SEGFOLD_STORE_RUNS_H
