// The range of a column's integers.

#ifndef SEGFOLD_COLUMNS_RANGE_H
#define SEGFOLD_COLUMNS_RANGE_H

#include "Support/ColumnType.h"

namespace segfold {

/// The least and greatest of some integers. It starts empty.
struct Range {
  __int128 lo = static_cast<__int128>(UINT64_MAX), hi = INT64_MIN;

  bool isEmpty() const { return lo > hi; }
  __int128 getSpan() const { return isEmpty() ? 0 : hi - lo + 1; }
  Range join(Range other) const {
    return {std::min(lo, other.lo), std::max(hi, other.hi)};
  }
  /// Returns the narrowest storage that holds it, signed where both would do.
  Storage getStorage() const;
};

} // namespace segfold

#endif // SEGFOLD_COLUMNS_RANGE_H
