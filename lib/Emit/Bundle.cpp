// Finds the updates that can share a loop, and what their columns cost.

#include "Emit/Bundle.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// Splits a filter into the rest of it and a mask in memory, in each way.
static SmallVector<std::pair<Value, Value>, 2> splitGuards(Value where) {
  if (!where)
    return {};
  if (where.getDefiningOp<BufferOp>())
    return {{nullptr, where}};
  SmallVector<std::pair<Value, Value>, 2> ways;
  if (auto both = where.getDefiningOp<AndOp>())
    for (unsigned i : {0, 1})
      if (both->getOperand(1 - i).getDefiningOp<BufferOp>())
        ways.emplace_back(both->getOperand(i), both->getOperand(1 - i));
  return ways;
}

Value Bundle::getGuard(UpdateOp update) const {
  for (auto [rest, guard] : splitGuards(update.getWhere()))
    if (rest == where)
      return guard;
  return nullptr;
}

SmallVector<Value> Bundle::getColumns() const {
  SetVector<Value> columns;
  if (by)
    columns.insert(getNarrowestSource(by));
  for (UpdateOp update : updates) {
    for (Value value : update.getValues())
      columns.insert(getNarrowestSource(value));
    if (Value guard = getGuard(update))
      columns.insert(guard);
  }
  return columns.takeVector();
}

bool Bundle::isCheap() const {
  VectorCosts costs;
  return llvm::all_of(getColumns(),
                      [&](Value column) { return costs.isCheap(column); });
}

bool Bundle::gathersGroups() const {
  return by && !VectorCosts().isCheap(by) &&
         VectorCosts(VectorCosts::Gathers::Cheap).isCheap(by);
}

/// `--fold-flatten-addresses` gives the groups where all its tests hold.
SmallVector<CompareOp> Bundle::getForeignKeyTests() const {
  auto select =
      where && gathersGroups() ? by.getDefiningOp<SelectOp>() : nullptr;
  auto other =
      select ? select.getFalseValue().getDefiningOp<ConstantOp>() : nullptr;
  if (!other || !getElementType(by).isUnsignedInteger(64) ||
      !cast<IntegerAttr>(other.getValue()).getValue().isAllOnes())
    return {};
  SmallVector<CompareOp> tests;
  SetVector<Value> terms;
  terms.insert(select.getCondition());
  for (size_t i = 0; i < terms.size(); ++i) {
    if (auto both = terms[i].getDefiningOp<AndOp>())
      terms.insert_range(both->getOperands());
    if (auto test = terms[i].getDefiningOp<CompareOp>();
        test && test.getPredicate() == Predicate::Lt &&
        test.getRhs().getDefiningOp<LengthOp>() && VectorCosts().isCheap(test))
      tests.push_back(test);
  }
  return tests;
}

bool Bundle::keepsOrder() const {
  return UpdateOp(updates[0]).getSink().getType().getKind() == Kind::Runs;
}

SmallVector<Bundle> fold::getBundles(Block &traversal) {
  DenseSet<std::pair<Value, Value>> walked;
  for (UpdateOp update : traversal.getOps<UpdateOp>())
    if (update.getBy())
      walked.insert({update.getBy(), update.getWhere()});
  auto getSharedFilter = [&](UpdateOp update) -> Value {
    for (auto [rest, guard] : splitGuards(update.getWhere()))
      if (walked.contains({update.getBy(), rest}))
        return rest;
    return update.getWhere();
  };

  SmallVector<Bundle> bundles;
  for (UpdateOp update : traversal.getOps<UpdateOp>()) {
    Bundle alone{update.getBy(),
                 getSharedFilter(update),
                 update.getGroups(),
                 update.getStrategy(),
                 {update}};
    Bundle *same = llvm::find_if(bundles, [&](const Bundle &other) {
      return other.by == alone.by && other.where == alone.where &&
             other.groups == alone.groups && other.strategy == alone.strategy &&
             other.keepsOrder() == alone.keepsOrder();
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
  if (auto row = dyn_cast<RowOp>(op); isa<GatherOp>(op)
                                          ? gathers == Gathers::Costly
                                          : !row || !row.isCheapInVectors())
    return false;
  if (auto found = known.find(column); found != known.end())
    return found->second;
  bool cheap = llvm::all_of(op->getOperands(),
                            [&](Value operand) { return isCheap(operand); });
  return known[column] = cheap;
}
