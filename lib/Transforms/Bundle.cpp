// Finds the updates that can share a loop, and what their columns cost.

#include "Transforms/Bundle.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

SmallVector<Value> Bundle::getColumns() const {
  SmallVector<Value> columns;
  if (by)
    columns.push_back(by);
  for (UpdateOp update : updates)
    llvm::append_range(columns, update.getValues());
  return columns;
}

SmallVector<Bundle> fold::getBundles(Block &traversal) {
  SmallVector<Bundle> bundles;
  for (UpdateOp update : traversal.getOps<UpdateOp>()) {
    Bundle alone{update.getBy(),
                 update.getWhere(),
                 update.getGroups(),
                 update.getStrategy(),
                 {update}};
    Bundle *same = llvm::find_if(bundles, [&](const Bundle &other) {
      return other.by == alone.by && other.where == alone.where &&
             other.groups == alone.groups && other.strategy == alone.strategy;
    });
    if (same == bundles.end())
      bundles.push_back(alone);
    else
      same->updates.push_back(update);
  }
  return bundles;
}

bool fold::isForeignUse(OpOperand &use) {
  return isa<GatherOp, LengthOp>(use.getOwner()) && use.getOperandNumber() == 0;
}

SmallVector<BufferOp> fold::getRowLanes(ValueRange columns) {
  SmallVector<BufferOp> lanes;
  SetVector<Value> reached(columns.begin(), columns.end());
  for (size_t i = 0; i < reached.size(); ++i) {
    Operation *op = reached[i].getDefiningOp();
    if (!op || !isa<LaneType, MaskType>(reached[i].getType()))
      continue;
    if (isa<BufferOp>(op) && isa<LaneType>(reached[i].getType()) &&
        getElementType(reached[i]).isIntOrFloat())
      lanes.push_back(cast<BufferOp>(op));
    for (OpOperand &use : op->getOpOperands())
      if (!isForeignUse(use))
        reached.insert(use.get());
  }
  return lanes;
}

bool VectorCosts::isCheap(Value column) {
  Type element = getElementType(column);
  if (!element)
    return !isa<StateType>(column.getType());
  if (element.isIntOrFloat() && element.getIntOrFloatBitWidth() > 64)
    return false;
  Operation *op = column.getDefiningOp();
  if (!op || isa<BufferOp, LengthOp>(op))
    return true;
  if (isa<GatherOp, RemOp>(op) || (isa<DivOp>(op) && !isFloat(element)))
    return false;
  if (auto found = known.find(column); found != known.end())
    return found->second;
  bool cheap = llvm::all_of(op->getOperands(),
                            [&](Value operand) { return isCheap(operand); });
  return known[column] = cheap;
}
