// Computes a table plan's exact numbers with a raw plan's wrapping ones.

#ifndef SEGFOLD_EMIT_EXACTARITHMETIC_H
#define SEGFOLD_EMIT_EXACTARITHMETIC_H

#include "Dialect/ColumnBuilder.h"

namespace segfold::fold {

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

  /// Applies one of the table plan's ops on columns.
  Exact apply(RowOp op, llvm::ArrayRef<Exact> operands);
  /// Marks the values that an `element` cannot hold.
  Exact fit(Exact value, mlir::Type element);
  /// Returns `value` as a column of `storage`, which must hold its range.
  mlir::Value store(const Exact &value, mlir::Type storage);

private:
  Exact constant(mlir::TypedAttr value);
  Exact constant(const llvm::APInt &value);
  mlir::Type getType(const Interval &range);
  mlir::Value build(llvm::StringRef name, mlir::ValueRange operands,
                    mlir::Type type);
  /// Applies an op on integers, in lanes that hold its operands and `range`.
  Exact combine(llvm::StringRef name, llvm::ArrayRef<Exact> operands,
                const Interval &range);
  Exact compute(RowOp op, llvm::ArrayRef<Exact> operands);
  Exact add(const Exact &lhs, const Exact &rhs);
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
