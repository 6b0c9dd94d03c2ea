// Computes a table plan's exact numbers with a raw plan's wrapping ones.

#ifndef SEGFOLD_EMIT_EXACTARITHMETIC_H
#define SEGFOLD_EMIT_EXACTARITHMETIC_H

#include "Dialect/ColumnBuilder.h"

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
  /// Returns the bits of the narrowest signed lane that holds it, from 32.
  unsigned getWidth() const;

  llvm::APInt lo{kBits, 0}, hi{kBits, 0};
};

/// A raw column that holds a table plan's column.
struct Exact {
  mlir::Value column;
  /// For integers: holds each value that is valid and has not overflowed.
  Interval range = {};
  /// For an input that was narrowed: the same values as they are stored.
  mlir::Value stored = nullptr;
};

/// Each result takes the narrowest lane that its range allows, and is tested
/// for overflow only if that range leaves its type's.
class ExactArithmetic {
public:
  explicit ExactArithmetic(ColumnBuilder &b) : b(b) {}

  Exact constant(mlir::TypedAttr value);
  /// Applies one of the table plan's ops on columns.
  Exact apply(mlir::Operation *op, llvm::ArrayRef<Exact> operands);
  /// Marks the values that an `element` cannot hold.
  Exact fit(Exact value, mlir::Type element);
  /// Returns `value` as a column of `storage`, which must hold its range.
  mlir::Value store(const Exact &value, mlir::Type storage);

private:
  Exact constant(const llvm::APInt &value);
  mlir::Type getType(const Interval &range);
  template <typename Op>
  Exact combine(const Exact &lhs, const Exact &rhs, const Interval &range);
  Exact add(const Exact &lhs, const Exact &rhs);
  Exact subtract(const Exact &lhs, const Exact &rhs);
  Exact multiply(const Exact &lhs, const Exact &rhs);
  Exact divide(const Exact &lhs, const Exact &rhs);
  Exact remainder(const Exact &lhs, const Exact &rhs);
  Exact select(mlir::Value condition, const Exact &first, const Exact &second);
  mlir::Value compare(Predicate predicate, const Exact &lhs, const Exact &rhs);
  mlir::Value real(double value);
  Exact rescale(const Exact &value, mlir::Type from, mlir::Type to);
  Exact round(mlir::Value value, mlir::Type to);
  Exact convert(const Exact &value, mlir::Type from, mlir::Type to);

  ColumnBuilder &b;
};

} // namespace segfold::fold

#endif // SEGFOLD_EMIT_EXACTARITHMETIC_H
