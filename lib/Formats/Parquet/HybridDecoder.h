// Decodes Parquet's dictionary codes and definition levels.

#ifndef SEGFOLD_FORMATS_PARQUET_HYBRIDDECODER_H
#define SEGFOLD_FORMATS_PARQUET_HYBRIDDECODER_H

#include "Columns/Vectors.h"
#include "llvm/ADT/ArrayRef.h"

namespace segfold {

/// Reads the format's hybrid encoding: runs that repeat one number, and runs of
/// numbers that are packed into so many bits each. It reads nothing outside its
/// bytes. Damage throws `parquet::ParquetException`.
class HybridDecoder {
public:
  HybridDecoder() = default;
  HybridDecoder(llvm::ArrayRef<uint8_t> bytes, unsigned bitWidth,
                VectorLevel level);

  /// Writes the next numbers to a padded buffer of `uint8_t`, `uint16_t` or
  /// `uint32_t`. Returns the greatest, which the caller must check: `T` may not
  /// hold it.
  template <typename T>
  uint32_t read(T *numbers, int64_t count);

  /// Passes over the next numbers, if one run says that they all equal
  /// `number`.
  bool skipRepeats(uint32_t number, int64_t count);

private:
  template <typename Unpacker, typename T>
  uint32_t readWith(T *numbers, int64_t count);
  void startRun();
  uint32_t unpackOne(int64_t index) const;

  const uint8_t *next = nullptr, *end = nullptr;
  unsigned bitWidth = 0;
  VectorLevel level = VectorLevel::Baseline;

  /// The current run's numbers: how many it has, and how many were read.
  int64_t length = 0, position = 0;
  /// Its bytes, or null if it repeats `repeated`.
  const uint8_t *packed = nullptr;
  uint32_t repeated = 0;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_PARQUET_HYBRIDDECODER_H
