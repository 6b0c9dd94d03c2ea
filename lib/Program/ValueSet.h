// A set of a column's values, as ranges.

#ifndef SEGFOLD_PROGRAM_VALUESET_H
#define SEGFOLD_PROGRAM_VALUESET_H

#include "Support/ColumnType.h"
#include "llvm/ADT/ArrayRef.h"

#include <bit>
#include <cmath>
#include <variant>
#include <vector>

namespace segfold {

/// Orders one column's values as its comparisons do. It holds the stored
/// integer, the bytes of text, or what `getFloatKey` gives.
using SortKey = std::variant<__int128, std::string>;

/// Both zeros are equal, and NaN is above all numbers.
inline int64_t getFloatKey(double value) {
  auto magnitude = std::bit_cast<int64_t>(std::abs(value));
  return std::isnan(value) ? INT64_MAX : value < 0 ? -magnitude : magnitude;
}

/// Reads a value's bytes in its type's plain storage. A Boolean has one byte.
SortKey readSortKey(std::string_view bytes, const ColumnType &type);

/// It starts empty.
class ValueSet {
public:
  static ValueSet atLeast(SortKey key);
  static ValueSet above(SortKey key);
  static ValueSet of(std::vector<SortKey> members);
  static ValueSet startingWith(std::string prefix);

  ValueSet operator~() const;
  ValueSet operator&(const ValueSet &other) const;
  ValueSet operator|(const ValueSet &other) const { return ~(~*this & ~other); }

  bool isEmpty() const { return edges.empty() && !hasLowest; }
  bool contains(__int128 key) const;
  bool contains(std::string_view key) const;
  /// Whether it has any key from `min` up to and including `max`.
  bool overlaps(const SortKey &min, const SortKey &max) const;

  /// The keys at which its ranges start and stop, in ascending order. A range
  /// includes its start, and not its stop.
  llvm::ArrayRef<SortKey> getEdges() const { return edges; }

private:
  bool hasKeysAfter(size_t passed) const { return hasLowest != passed % 2; }

  std::vector<SortKey> edges;
  /// Whether it has the keys below the first edge.
  bool hasLowest = false;
};

} // namespace segfold

#endif // SEGFOLD_PROGRAM_VALUESET_H
