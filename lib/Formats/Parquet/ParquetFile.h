// Reads a Parquet file's row groups, a batch at a time.

#ifndef SEGFOLD_FORMATS_PARQUET_PARQUETFILE_H
#define SEGFOLD_FORMATS_PARQUET_PARQUETFILE_H

#include "Columns/Range.h"
#include "llvm/ADT/ArrayRef.h"

#include <arrow/io/type_fwd.h>
#include <arrow/record_batch.h>
#include <parquet/metadata.h>

namespace segfold {

/// Pages are checked against their checksums, where they have them. A failure
/// names the file. Any number of threads may read at once.
class ParquetFile {
public:
  ParquetFile(std::shared_ptr<arrow::io::RandomAccessFile> file,
              std::string name, arrow::MemoryPool *pool);

  const parquet::FileMetaData &getMetadata() const { return *metadata; }
  const std::shared_ptr<arrow::Schema> &getSchema() const { return schema; }
  int64_t countRows(int rowGroup) const;
  /// Returns what the statistics say of a field of signed integers, dates or
  /// timestamps, in the units of its type in the schema.
  std::optional<Range> getRange(int rowGroup, int field) const;
  /// Whether a field has INT96 timestamps. The schema says nanoseconds, but a
  /// batch has microseconds if its range needs them.
  bool isInt96(int field) const;

  struct ReadOptions {
    int64_t batchRows = 1 << 16;
    /// The most bytes of one column's text in a batch of several rows.
    int64_t batchBytes = 8 << 20;
    /// Leaves text in its dictionary, where a column chunk has kept to one.
    bool keepsDictionaries = false;
  };

  /// Gives the next batch, or null after the last. Text comes with 32-bit
  /// offsets or in a dictionary, whichever layout the schema names.
  using Batches = std::function<std::shared_ptr<arrow::RecordBatch>()>;

  /// Reads distinct `fields` of a row group, in that order. This object
  /// outlives the batches.
  Batches read(int rowGroup, llvm::ArrayRef<int> fields,
               ReadOptions options) const;

private:
  class RowGroupReader;

  std::shared_ptr<arrow::io::RandomAccessFile> file;
  std::string name;
  arrow::MemoryPool *pool;
  std::shared_ptr<parquet::FileMetaData> metadata;
  std::shared_ptr<arrow::Schema> schema;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_PARQUET_PARQUETFILE_H
