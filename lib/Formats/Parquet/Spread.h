// Puts nulls between the values of a page, which stores none.

#ifndef SEGFOLD_FORMATS_PARQUET_SPREAD_H
#define SEGFOLD_FORMATS_PARQUET_SPREAD_H

#include "Columns/Vectors.h"
#include "llvm/ADT/ArrayRef.h"

namespace segfold {

/// Gives each row whose byte is 1 the next of the `dense` values, which are
/// padded and have `width` bytes each. The other rows get zeros.
void spreadValues(const uint8_t *dense, llvm::ArrayRef<uint8_t> isValid,
                  int64_t width, uint8_t *rows, VectorLevel level);

} // namespace segfold

#endif // SEGFOLD_FORMATS_PARQUET_SPREAD_H
