// A range of rows.

#ifndef SEGFOLD_EXTENT_H
#define SEGFOLD_EXTENT_H

#include <cstdint>

namespace segfold {

/// The rows from `lo` up to but excluding `hi`. It may be empty.
struct Extent {
  uint64_t lo = 0;
  uint64_t hi = 0;

  bool operator==(const Extent &) const = default;
};

} // namespace segfold

#endif // SEGFOLD_EXTENT_H
