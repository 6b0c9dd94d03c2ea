// Gives the values that Parquet stores the type that they stand for.

#ifndef SEGFOLD_FORMATS_PARQUET_PHYSICALVALUES_H
#define SEGFOLD_FORMATS_PARQUET_PHYSICALVALUES_H

#include "Columns/Column.h"

#include <parquet/types.h>

namespace segfold {

/// How a column is stored, and what it means.
struct ValueFormat {
  parquet::Type::type physical;
  /// Its type in the file's schema, which is not a dictionary or an extension.
  std::shared_ptr<arrow::DataType> type;
  /// Whether a decimal that is stored in up to 64 bits stays that narrow.
  bool keepsNarrowDecimals = false;
  /// How messages refer to the column.
  std::string subject;
};

/// `stored` is `binary` or `fixed_size_binary`, with padded bytes and zeros for
/// nulls. Text has 32-bit offsets, whichever layout the format names.
///
/// INT96 timestamps come in nanoseconds, or in microseconds where some value is
/// out of their range. It throws `Overflow` if neither unit holds them.
Data convertPhysical(const Data &stored, const ValueFormat &format,
                     arrow::MemoryPool *pool);

/// Reads a signed integer of 1 to 16 bytes, with the most significant first.
__int128 readBigEndian(std::string_view bytes);

} // namespace segfold

#endif // SEGFOLD_FORMATS_PARQUET_PHYSICALVALUES_H
