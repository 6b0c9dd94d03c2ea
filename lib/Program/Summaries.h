// The summaries that a result can take of its rows.

#ifndef SEGFOLD_PROGRAM_SUMMARIES_H
#define SEGFOLD_PROGRAM_SUMMARIES_H

#include "Program/TypeClass.h"
#include "llvm/ADT/ArrayRef.h"

#include <array>

namespace segfold {

/// A summary makes one value from the rows that agree in a result's other
/// columns. Those rows are usually the groups of a finer grouping, and it sees
/// them in the order of its first operand. Further operands are integers.
struct Summary {
  enum class Kind { QuantileCont, QuantileDisc, Mode, FloatSum, DistinctCount };

  bool isQuantile() const {
    return kind == Kind::QuantileCont || kind == Kind::QuantileDisc;
  }
  ColumnType getResultType(const ColumnType &first) const;

  Kind kind;
  /// Plans and state files hold it, so it never changes.
  llvm::StringLiteral name;
  TypeClass takes;
  unsigned operands;
};

/// Returns null for an unknown name.
const Summary *findSummary(llvm::StringRef name);

/// Where a quantile lies among some values in ascending order: `share` of the
/// way from one position to another.
struct QuantilePlace {
  /// There is at least one value. A negative fraction counts from the top.
  QuantilePlace(Summary::Kind kind, double fraction, uint64_t count);

  static constexpr uint64_t kParts = 1'000'000'000'000'000'000;
  /// Returns the share in so many parts, for the fraction as it was written:
  /// 0.3 is a little less as a `double`, and 0.3 of 10.00 must not be 2.99.
  uint64_t countParts() const;

  double fraction;
  uint64_t count;
  std::array<uint64_t, 2> positions;
  double share = 0;
};

} // namespace segfold

#endif // SEGFOLD_PROGRAM_SUMMARIES_H
