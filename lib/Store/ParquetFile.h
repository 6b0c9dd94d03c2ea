// Reads a Parquet file's row groups, a batch at a time.

#ifndef SEGFOLD_STORE_PARQUETFILE_H
#define SEGFOLD_STORE_PARQUETFILE_H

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

  struct ReadOptions {
    int64_t batchRows = 1 << 16;
    /// Leaves text in its dictionary, where a column chunk has kept to one.
    bool keepsDictionaries = false;
  };

  /// Gives the next batch, or null after the last.
  using Batches = std::function<std::shared_ptr<arrow::RecordBatch>()>;

  /// Reads distinct `fields` of a row group, in that order.
  Batches read(int rowGroup, llvm::ArrayRef<int> fields,
               ReadOptions options) const;

private:
  std::shared_ptr<arrow::io::RandomAccessFile> file;
  std::string name;
  arrow::MemoryPool *pool;
  std::shared_ptr<parquet::FileMetaData> metadata;
  std::shared_ptr<arrow::Schema> schema;
};

} // namespace segfold

#endif // SEGFOLD_STORE_PARQUETFILE_H
