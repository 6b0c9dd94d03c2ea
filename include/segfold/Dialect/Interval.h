// Ranges of integers, for the interface `RowOp`. Like that, they belong to the
// passes, and may change in any release.

#ifndef SEGFOLD_DIALECT_INTERVAL_H
#define SEGFOLD_DIALECT_INTERVAL_H

#include "mlir/IR/Types.h"
#include "llvm/ADT/APInt.h"

namespace segfold::fold {

/// The integers from `lo` to `hi`, in enough bits that no step can wrap.
struct Interval {
  static constexpr unsigned kBits = 576;

  Interval() = default;
  Interval(const llvm::APInt &lo, const llvm::APInt &hi)
      : lo(lo.sext(kBits)), hi(hi.sext(kBits)) {}

  /// Returns the stored values that an integer, decimal or time can have.
  static Interval of(mlir::Type element);

  bool contains(const Interval &other) const {
    return lo.sle(other.lo) && other.hi.sle(hi);
  }
  Interval join(const Interval &other) const;
  /// Returns the bits of the narrowest signed integer that holds it.
  unsigned getSignificantBits() const {
    return std::max(lo.getSignificantBits(), hi.getSignificantBits());
  }

  /// These hold every exact result. The last two also hold 0, which a raw plan
  /// gives for a divisor of 0.
  Interval operator+(const Interval &other) const;
  Interval operator-(const Interval &other) const;
  Interval operator*(const Interval &other) const;
  Interval operator/(const Interval &other) const;
  Interval operator%(const Interval &other) const;

  llvm::APInt lo{kBits, 0}, hi{kBits, 0};
};

} // namespace segfold::fold

#endif // SEGFOLD_DIALECT_INTERVAL_H
