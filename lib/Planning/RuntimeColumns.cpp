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
  return isa<ColumnOp, LinkOp, GatherOp, LabelOp, StatisticOp>(
             column.getDefiningOp()) ||
         isBytes(getElementType(column)) || matchMean(column);
}

SmallVector<Value, 2> fold::getRowOperands(Value column) {
  Operation *op = column.getDefiningOp();
  SmallVector<Value, 2> operands;
  if (auto gather = dyn_cast<GatherOp>(op))
    operands = {gather.getIndex()};
  else if (auto link = dyn_cast<LinkOp>(op))
    operands = {link.getKey()};
  else if (isa<CallOp>(op))
    operands = op->getOperands();
  llvm::erase_if(operands, [](Value operand) {
    return operand.getDefiningOp<ConstantOp>();
  });
  return operands;
}

bool fold::overflowsToNull(Value column) {
  auto call = column.getDefiningOp<CallOp>();
  return call && call.getFunction().nulls == NullRule::AlsoOverflow;
}

bool OverflowSources::mayOverflow(Value column) {
  if (!getElementType(column))
    return false;
  if (auto found = known.find(column); found != known.end())
    return found->second;
  auto inherits = [&](ValueRange operands) {
    return llvm::any_of(operands,
                        [&](Value operand) { return mayOverflow(operand); });
  };
  // A formula is checked in any case. The check is free if its ops have no
  // marks.
  Operation *op = column.getDefiningOp();
  bool may = isProvidedByRuntime(column)
                 ? overflowsToNull(column) || inherits(getRowOperands(column))
                 : isa<CallOp>(op) || cast<RowOp>(op).canOverflow() ||
                       inherits(op->getOperands());
  return known[column] = may;
}

Value OverflowSources::find(Value column) {
  if (!column || !mayOverflow(column))
    return nullptr;
  while (isProvidedByRuntime(column) && !overflowsToNull(column)) {
    SmallVector<Value, 2> operands = getRowOperands(column);
    if (operands.size() != 1)
      break;
    column = operands[0];
  }
  return column;
}
