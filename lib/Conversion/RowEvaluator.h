// Emits the value of a lane or a mask at one row, or at a vector of rows.

#ifndef SEGFOLD_CONVERSION_ROWEVALUATOR_H
#define SEGFOLD_CONVERSION_ROWEVALUATOR_H

#include "Dialect/FoldOps.h"
#include "Emit/Emitter.h"

namespace segfold::fold {

/// A vector may hold rows that are not selected, with any values in them, so
/// nothing that this emits can trap or give poison.
class RowEvaluator {
public:
  /// `row` is a multiple of `width`, which is 1 or a multiple of 8.
  RowEvaluator(Emitter &e, mlir::Value row, int64_t width = 1)
      : e(e), row(row), width(width) {}

  /// Emits each column once, at the insertion point of its first use.
  mlir::Value operator()(mlir::Value column);

  /// Gives a column the value that was computed elsewhere.
  void assume(mlir::Value column, mlir::Value value) { values[column] = value; }

  /// Says that the row has passed a bundle's `getForeignKeyTests`.
  void assumePassed(llvm::ArrayRef<CompareOp> tests);

  /// Returns a lane of group numbers in 64 bits, or 0 if it is null.
  mlir::Value getGroup(mlir::Value by);

private:
  mlir::Type shaped(mlir::Type element);
  mlir::Value evaluate(mlir::Value column);
  mlir::Value gather(GatherOp op);
  mlir::Value decode(DecodeOp op, mlir::Value result);
  template <typename IntegerOp, typename FloatOp = IntegerOp>
  mlir::Value apply(mlir::Operation *op);
  mlir::Value divide(mlir::Operation *op);
  mlir::Value isInside(mlir::Value key, LengthOp length);
  mlir::Value compare(CompareOp op);
  mlir::Value convert(mlir::Value value, mlir::Type from, mlir::Type to);

  Emitter &e;
  mlir::Value row;
  int64_t width;
  llvm::DenseMap<mlir::Value, mlir::Value> values;
  /// Sources of gathers, each with an index that lies inside it.
  llvm::SmallVector<std::pair<mlir::Value, mlir::Value>, 2> inside;
};

/// Checks that a traversal holds only what the evaluators can emit.
mlir::LogicalResult verifyEvaluable(TileOp tile);

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_ROWEVALUATOR_H
