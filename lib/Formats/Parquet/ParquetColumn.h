// Reads the Parquet columns that Arrow's own arrays would get wrong.

#ifndef SEGFOLD_FORMATS_PARQUET_PARQUETCOLUMN_H
#define SEGFOLD_FORMATS_PARQUET_PARQUETCOLUMN_H

#include <arrow/type_fwd.h>
#include <parquet/column_reader.h>

namespace segfold {

/// One flat column of one row group. Damage throws `parquet::ParquetException`.
class ParquetColumn {
public:
  virtual ~ParquetColumn() = default;

  /// Returns from one row up to `maxRows`, or none after the last.
  virtual std::shared_ptr<arrow::Array> read(int64_t maxRows) = 0;
};

struct ByteArrayOptions {
  /// `utf8` or `binary`.
  std::shared_ptr<arrow::DataType> type;
  /// A plain array passes this size only by holding a single value.
  int64_t maxBytes;
  /// Whether pages of dictionary codes become dictionary arrays.
  bool keepsDictionary;
};

/// Arrow would not check a dictionary's codes, would renumber its labels if one
/// repeats, and would not limit an array's bytes.
std::unique_ptr<ParquetColumn>
readByteArrays(const parquet::ColumnDescriptor &column,
               std::unique_ptr<parquet::PageReader> pages,
               ByteArrayOptions options, arrow::MemoryPool *pool);

/// Gives timestamps in nanoseconds, or in microseconds where some value is out
/// of their range, which Arrow would wrap. Throws `Overflow`, as a message
/// about `subject`, if neither unit holds them.
std::unique_ptr<ParquetColumn>
readInt96(const parquet::ColumnDescriptor &column,
          std::unique_ptr<parquet::PageReader> pages, std::string subject,
          arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_FORMATS_PARQUET_PARQUETCOLUMN_H
