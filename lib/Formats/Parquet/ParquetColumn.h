// Reads one flat column of one row group, as arrays.

#ifndef SEGFOLD_FORMATS_PARQUET_PARQUETCOLUMN_H
#define SEGFOLD_FORMATS_PARQUET_PARQUETCOLUMN_H

#include "Formats/Parquet/PageDecoder.h"
#include "Formats/Parquet/PhysicalValues.h"

namespace segfold {

/// Arrow's own arrays are slower to make, and would not check a dictionary's
/// codes, would renumber its labels if one repeats, and would not limit their
/// bytes. Damage throws `parquet::ParquetException`.
class ParquetColumn {
public:
  struct Options {
    /// A plain array passes this size only by holding a single value.
    int64_t maxBytes;
    /// Pages of codes become dictionary arrays, if the dictionary has at most
    /// this many entries.
    int64_t maxEntries;
    /// Otherwise they are `int32`.
    bool narrowsCodes;
    VectorLevel level;
  };

  ParquetColumn(std::unique_ptr<ChunkPages> pages,
                const parquet::ColumnDescriptor &column, ValueFormat format,
                Options options, arrow::MemoryPool *pool);

  /// Returns from one row up to `maxRows`, which the column must have.
  Data read(int64_t maxRows);
  void skip(int64_t rows);

private:
  class Validity;
  class Text;

  bool keepsCodes() const;
  /// Reads rows of one page, with a code or a physical value of `width` bytes
  /// for each. Returns how many have a value; see `PageDecoder::readValidity`.
  int64_t readRows(int64_t rows, int64_t width, uint8_t *values,
                   uint8_t *isValid);
  Data readFixedWidth(int64_t maxRows, std::shared_ptr<arrow::DataType> type);
  Data readCoded(int64_t maxRows);
  Data readText(int64_t maxRows);
  Data convertDictionary() const;

  PageDecoder decoder;
  ValueFormat format;
  Options options;
  arrow::MemoryPool *pool;
  Data dictionary;
  /// Holds values before the nulls are put between them.
  BufferPtr dense;

  /// Text is decoded some rows at a time. Those from `next` up to `end` are in
  /// no array yet.
  struct {
    BufferPtr values, isValid;
    bool hasNulls = false;
    int64_t next = 0, end = 0;
  } text;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_PARQUET_PARQUETCOLUMN_H
