// Decompresses Snappy, which most Parquet files use.

#ifndef SEGFOLD_FORMATS_PARQUET_SNAPPY_H
#define SEGFOLD_FORMATS_PARQUET_SNAPPY_H

#include "Columns/Vectors.h"
#include "llvm/ADT/ArrayRef.h"

namespace segfold {

/// One block of Snappy's raw format. Damage throws `parquet::ParquetException`.
///
/// A page of numbers has two elements of a few bytes for each value. The
/// library that Arrow calls moves 64 bytes for each of those, and takes several
/// times as long as this does, which is then most of a scan.
class SnappyBlock {
public:
  explicit SnappyBlock(llvm::ArrayRef<uint8_t> bytes);

  /// The bytes that it decompresses to. Its own could hold that many.
  size_t getSize() const { return size; }
  void decompress(uint8_t *first, VectorLevel level) const;

private:
  llvm::ArrayRef<uint8_t> elements;
  uint64_t size;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_PARQUET_SNAPPY_H
