// Builds lanes and masks, and folds them as it goes.

#ifndef SEGFOLD_DIALECT_COLUMNBUILDER_H
#define SEGFOLD_DIALECT_COLUMNBUILDER_H

#include "Dialect/FoldOps.h"
#include "mlir/IR/Builders.h"

namespace segfold::fold {

class ColumnBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  mlir::Value constant(mlir::TypedAttr value) {
    return create<ConstantOp>(getColumnType(value.getType()), value);
  }
  mlir::Value constant(mlir::Type integer, const llvm::APInt &value) {
    unsigned width = integer.getIntOrFloatBitWidth();
    return constant(getIntegerAttr(integer, value.sextOrTrunc(width)));
  }
  mlir::Value constant(mlir::Type integer, int64_t value) {
    return constant(integer, llvm::APInt(64, value, /*isSigned=*/true));
  }
  mlir::Value mask(bool value) { return constant(getBoolAttr(value)); }

  mlir::Value cast(mlir::Value lane, mlir::Type element) {
    return createOrFold<CastOp>(LaneType::get(element), lane);
  }
  mlir::Value compare(Predicate predicate, mlir::Value lhs, mlir::Value rhs) {
    return createOrFold<CompareOp>(predicate, lhs, rhs);
  }
  mlir::Value select(mlir::Value condition, mlir::Value a, mlir::Value b) {
    return createOrFold<SelectOp>(condition, a, b);
  }
  mlir::Value both(mlir::Value lhs, mlir::Value rhs) {
    return createOrFold<AndOp>(lhs, rhs);
  }
  mlir::Value either(mlir::Value lhs, mlir::Value rhs) {
    return createOrFold<OrOp>(lhs, rhs);
  }
  mlir::Value negate(mlir::Value mask) { return createOrFold<NotOp>(mask); }
};

/// Erases the pure ops of `block` whose results nothing uses.
inline void eraseDeadOps(mlir::Block &block) {
  for (mlir::Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (mlir::isOpTriviallyDead(&op))
      op.erase();
}

} // namespace segfold::fold

#endif // SEGFOLD_DIALECT_COLUMNBUILDER_H
