// Decodes the levels, codes and values of a flat column's pages.

#ifndef SEGFOLD_FORMATS_PARQUET_PAGEDECODER_H
#define SEGFOLD_FORMATS_PARQUET_PAGEDECODER_H

#include "Columns/Column.h"
#include "Formats/Parquet/ChunkPages.h"
#include "Formats/Parquet/HybridDecoder.h"

#include <parquet/encoding.h>

namespace segfold {

constexpr const char *kRowsDisagree =
    "its pages and its footer disagree on the rows";

bool isDictionaryEncoding(parquet::Encoding::type encoding);

/// It gives *physical* values, which all have one width: the stored bytes, a
/// byte for a Boolean, and a `parquet::ByteArray` for bytes of any length. It
/// writes to padded buffers. Damage throws `parquet::ParquetException`.
class PageDecoder {
public:
  PageDecoder(std::unique_ptr<ChunkPages> pages,
              const parquet::ColumnDescriptor &column, VectorLevel level,
              arrow::MemoryPool *pool);

  int64_t getWidth() const { return width; }

  /// Passes over rows. A page that has only such rows is never read.
  void skip(int64_t rows) { unwanted += rows; }
  /// Moves to a page with a wanted row, and returns how many it has left.
  int64_t findRows();

  /// These describe that page. A writer may give up its dictionary half way.
  bool hasCodes() const { return isCoded; }
  int64_t countEntries() const { return entries; }
  const BufferPtr &getDictionary() const { return dictionary; }
  /// Whether so many bytes may be read where a value points.
  bool isReadable(const uint8_t *begin, int64_t bytes) const {
    return std::greater_equal()(begin, readable.begin()) &&
           readable.end() - begin >= bytes;
  }

  /// Takes rows of the page, and returns how many have a value. Unless all do,
  /// it writes a byte for each row that says so.
  int64_t readValidity(int64_t rows, uint8_t *isValid);
  /// One of these follows, for that many values. A code has `bytes` bytes, and
  /// is checked. What a value points to lasts until the next call.
  void readCodes(int64_t count, unsigned bytes, uint8_t *codes);
  void readValues(int64_t count, uint8_t *values);

private:
  void readDictionary(const parquet::DictionaryPage &stored,
                      llvm::ArrayRef<uint8_t> bytes);
  void startPage(const parquet::DataPage &stored,
                 llvm::ArrayRef<uint8_t> bytes);
  void startValues(parquet::Encoding::type encoding, int count,
                   llvm::ArrayRef<uint8_t> bytes);
  void lookUpValues(int64_t count, uint8_t *values);
  void decodeWithArrow(int count, uint8_t *values);
  void discard(int64_t rows);

  std::unique_ptr<ChunkPages> pages;
  const parquet::ColumnDescriptor &column;
  VectorLevel level;
  arrow::MemoryPool *pool;
  int64_t width;
  int64_t unwanted = 0;

  BufferPtr dictionary, dictionaryPage;
  int64_t entries = 0;

  int64_t rowsLeft = 0;
  HybridDecoder levels;
  /// For the encoding of levels that the format has deprecated.
  std::optional<parquet::LevelDecoder> oldLevels;
  /// The page's values come from one of these three.
  HybridDecoder codes;
  llvm::ArrayRef<uint8_t> plain;
  std::unique_ptr<parquet::Decoder> other;
  bool isCoded = false;
  llvm::ArrayRef<uint8_t> readable;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_PARQUET_PAGEDECODER_H
