// Tells which columns the runtime provides, and which can overflow.

#include "Planning/RuntimeColumns.h"

#include "Dialect/FoldStates.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// Returns the fold of integers or decimals that `column` is as an `f64`.
static GroupOp getExactFold(Value column) {
  auto cast = column.getDefiningOp<CastOp>();
  auto exact = cast ? cast.getInput().getDefiningOp<FinalizeOp>() : nullptr;
  if (!exact || isFloat(getElementType(exact.getType())) ||
      !getElementType(column).isF64())
    return nullptr;
  return exact.getState().getDefiningOp<GroupOp>();
}

std::optional<std::pair<GroupOp, GroupOp>> fold::matchMean(Value column) {
  auto quotient = column.getDefiningOp<DivOp>();
  if (!quotient)
    return std::nullopt;
  GroupOp sum = getExactFold(quotient.getLhs());
  GroupOp count = getExactFold(quotient.getRhs());
  if (sum && count && isExactSum(sum.getType()) &&
      count.getKind() == Kind::Count)
    return std::pair(sum, count);
  return std::nullopt;
}

bool fold::isProvidedByRuntime(Value column) {
  if (auto call = column.getDefiningOp<CallOp>())
    return !call.getFunction().formula;
  return isa<ColumnOp, LinkOp, GatherOp, LabelOp>(column.getDefiningOp()) ||
         matchMean(column);
}

Value fold::getRowOperand(Value column) {
  Operation *op = column.getDefiningOp();
  if (auto gather = dyn_cast<GatherOp>(op))
    return gather.getIndex();
  return isa<LinkOp, CallOp>(op) ? op->getOperand(0) : Value();
}

bool fold::overflowsToNull(Value column) {
  auto call = column.getDefiningOp<CallOp>();
  return call && call.getFunction().nulls == NullRule::AlsoOverflow;
}

bool OverflowSources::mayOverflow(Value column) {
  if (!getElementType(column))
    return false;
  if (isProvidedByRuntime(column))
    return overflowsToNull(column) || find(column);
  if (auto found = known.find(column); found != known.end())
    return found->second;
  // A formula is checked in any case. The check is free if its ops have no
  // marks.
  Operation *op = column.getDefiningOp();
  bool may = isa<CallOp>(op) || cast<RowOp>(op).canOverflow() ||
             llvm::any_of(op->getOperands(),
                          [&](Value operand) { return mayOverflow(operand); });
  return known[column] = may;
}

Value OverflowSources::find(Value column) {
  while (column && isProvidedByRuntime(column) && !overflowsToNull(column))
    column = getRowOperand(column);
  return column && mayOverflow(column) ? column : nullptr;
}
