// Opens a Parquet file, and reads its columns a batch at a time.

#ifndef SEGFOLD_FORMATS_PARQUET_PARQUETFILE_H
#define SEGFOLD_FORMATS_PARQUET_PARQUETFILE_H

#include "Columns/ArrowErrors.h"
#include "Columns/Structs.h"
#include "Columns/Vectors.h"
#include "llvm/ADT/ArrayRef.h"

#include <arrow/io/type_fwd.h>
#include <arrow/record_batch.h>
#include <parquet/metadata.h>

namespace segfold {

class ParquetColumn;

/// Pages are checked against their checksums, where they have them. A failure
/// names the file. Any number of threads may read at once.
class ParquetFile {
public:
  ParquetFile(std::shared_ptr<arrow::io::RandomAccessFile> file,
              std::string name, arrow::MemoryPool *pool);

  const parquet::FileMetaData &getMetadata() const { return *metadata; }
  const std::shared_ptr<arrow::Schema> &getSchema() const { return schema; }
  /// Returns those of the schema, and then those within its structs, which are
  /// stored as columns too. Fields are numbered by their places here.
  const arrow::Schema &getFields() const { return *fields; }
  int64_t countRows(int rowGroup) const;
  /// Returns a field's column, or -1 if it has several or is repeated.
  int findColumn(int field) const;
  /// Whether a field has INT96 timestamps. The schema says nanoseconds, but a
  /// batch has microseconds if its range needs them.
  bool isInt96(int field) const;
  std::shared_ptr<arrow::Buffer> readBytes(parquet::IndexLocation where) const;

  /// Runs a step that calls Parquet, and reports its failure as damage.
  template <typename Step>
  auto guard(Step step) const {
    return checkParquet([&] { return arrow::ToResult(step()); }, subject,
                        ErrorCode::Corrupt);
  }

  struct ReadOptions {
    int64_t batchRows = 1 << 16;
    /// The most bytes of one column in a batch of several rows.
    int64_t batchBytes = 8 << 20;
    /// Leaves text in its dictionary, where a column chunk has kept to one.
    bool keepsDictionaries = false;
    /// Then leaves other values in theirs too, and makes codes as narrow as
    /// they can be.
    bool isForKernels = false;
    /// Leaves plain decimals in 32 or 64 bits, where they are stored so.
    bool keepsNarrowDecimals = false;
    VectorLevel level = getVectorLevel();
  };

  /// Stands at one row of one field of a row group. It reads only on demand,
  /// and the file outlives it.
  class Cursor {
  public:
    Cursor(const ParquetFile &file, int rowGroup, int field,
           ReadOptions options);
    Cursor(Cursor &&) noexcept;
    ~Cursor();

    /// Says that `load` is about to be called. An object's bytes are then
    /// requested.
    void prepare();
    /// Reads ahead, and returns how many rows it has: from 1 to `maxRows`.
    int64_t load(int64_t maxRows);
    /// Returns so many of those. Text comes with 32-bit offsets or in a
    /// dictionary, whichever layout the schema names.
    std::shared_ptr<arrow::Array> get(int64_t rows) const;
    void advance(int64_t rows);

  private:
    std::unique_ptr<ParquetColumn> open() const;

    const ParquetFile &file;
    int rowGroup, field;
    ReadOptions options;
    std::unique_ptr<ParquetColumn> column;
    /// The rows to pass over before the next read.
    int64_t skipped = 0;
    std::shared_ptr<arrow::ArrayData> loaded;
  };

  /// Gives the next batch, or null after the last.
  using Batches = std::function<std::shared_ptr<arrow::RecordBatch>()>;

  /// Reads `fields` of a row group. This object outlives the batches.
  Batches read(int rowGroup, llvm::ArrayRef<int> fields,
               ReadOptions options) const;

private:
  std::shared_ptr<arrow::io::RandomAccessFile> file;
  std::string name, subject;
  arrow::MemoryPool *pool;
  std::shared_ptr<parquet::FileMetaData> metadata;
  std::shared_ptr<arrow::Schema> schema, fields;
  std::vector<StructField> leaves;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_PARQUET_PARQUETFILE_H
