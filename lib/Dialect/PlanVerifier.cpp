// Verifies what holds across the ops of a plan.

#include "Dialect/FoldOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// The most lanes that one address may combine, counting repeats.
constexpr unsigned kMaxAddressLanes = 1'000;

/// A stage is several times the size of the plan that it came from, so only its
/// addresses and merges, along which this verifier recurses, are limited.
static Operation *findExcessOp(PlanOp plan, bool isStage) {
  if (!isStage && plan.getBody()->getNumArguments() > kMaxArguments)
    return plan;
  DenseMap<Operation *, unsigned> depths, lanes;
  for (Operation &op : *plan.getBody()) {
    if (isStage && !isa<LaneOp, PairOp, ViaOp, MergeOp>(op))
      continue;
    unsigned depth = 0, combined = isa<LaneOp, KeyOp>(op);
    for (Value operand : op.getOperands()) {
      depth = std::max(depth, depths.lookup(operand.getDefiningOp()));
      if (isa<PairOp, ViaOp, MergeOp>(op))
        combined += lanes.lookup(operand.getDefiningOp());
    }
    // Addresses and merges are expanded as trees, so sharing does not help.
    if (isa<MergeOp>(op))
      combined += 2;
    depths[&op] = depth + 1;
    lanes[&op] = combined;
    if (depths.size() > kMaxOps || depth >= kMaxDepth ||
        combined > kMaxAddressLanes)
      return &op;
  }
  return nullptr;
}

Operation *fold::findExcess(PlanOp plan) {
  return findExcessOp(plan, /*isStage=*/false);
}

//===----------------------------------------------------------------------===//
// Raw plans
//===----------------------------------------------------------------------===//

static LogicalResult verifyRawType(Location loc, Type type) {
  SmallVector<Type> elements;
  if (auto state = dyn_cast<StateType>(type))
    llvm::append_range(elements, state.getElements());
  else if (auto lane = dyn_cast<LaneType>(type))
    elements.push_back(lane.getElement());
  for (Type element : elements)
    if (!element.isIntOrFloat())
      return emitError(loc, "expected integers or floats in a raw plan, got ")
             << element;
  return success();
}

static LogicalResult expectArgument(Operation *op, Value value,
                                    StringRef what) {
  if (!value || isa<BlockArgument>(value))
    return success();
  InFlightDiagnostic error = op->emitOpError("expected ")
                             << what << " to be an argument of the plan";
  error.attachNote(value.getLoc()) << "it is computed here";
  return error;
}

static LogicalResult verifyForeignAddress(ViaOp via, Value address) {
  Operation *op = address.getDefiningOp();
  if (auto pair = dyn_cast<PairOp>(op))
    return success(succeeded(verifyForeignAddress(via, pair.getHi())) &&
                   succeeded(verifyForeignAddress(via, pair.getLo())));
  return expectArgument(via, op->getOperand(0), "each foreign lane");
}

static LogicalResult verifyRawOp(Operation *op) {
  for (Type type : op->getResultTypes())
    if (failed(verifyRawType(op->getLoc(), type)))
      return failure();
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<GatherOp, LengthOp>([](auto op) {
        return expectArgument(op, op.getSource(), "the source");
      })
      .Case<FinalizeOp, DecodeOp>([](auto op) {
        return expectArgument(op, op.getState(), "the state");
      })
      .Case(
          [](ViaOp via) { return verifyForeignAddress(via, via.getForeign()); })
      .Case([](PairOp pair) -> LogicalResult {
        if (getGroupCount(pair).factor > kMaxGroups)
          return pair.emitOpError("expected at most 2^32 groups, got ")
                 << getGroupCount(pair).factor;
        return success();
      })
      .Case([](GroupOp group) -> LogicalResult {
        if (!group.getOver())
          return group.emitOpError("expected 'over' an extent in a raw plan");
        return success();
      })
      .Default([](Operation *) { return success(); });
}

/// Verifies that the folds merged into `state` agree on a constant K.
static LogicalResult verifyMergedGroups(Value state,
                                        std::optional<uint64_t> &groups) {
  if (auto merge = state.getDefiningOp<MergeOp>())
    return success(succeeded(verifyMergedGroups(merge.getLhs(), groups)) &&
                   succeeded(verifyMergedGroups(merge.getRhs(), groups)));
  auto group = state.getDefiningOp<GroupOp>();
  if (!group)
    return success();
  GroupCount count = getGroupCount(group.getBy());
  if (!count.arguments.empty())
    return success();
  if (groups && *groups != count.factor)
    return group.emitOpError("expected ")
           << *groups << " groups, like the state it is merged with, got "
           << count.factor;
  groups = count.factor;
  return success();
}

static LogicalResult verifyRawPlan(PlanOp plan) {
  unsigned extents = 0;
  for (BlockArgument argument : plan.getBody()->getArguments()) {
    Type type = argument.getType();
    if (!isa<LaneType, MaskType, StateType, ExtentType>(type) &&
        !type.isSignlessInteger(64))
      return emitError(argument.getLoc(),
                       "expected a lane, mask, state, extent or i64, got ")
             << type;
    if (failed(verifyRawType(argument.getLoc(), type)))
      return failure();
    extents += isa<ExtentType>(type);
  }
  if (extents > 1)
    return plan.emitOpError("expected at most one extent, got ") << extents;

  for (Operation &op : *plan.getBody())
    if (failed(verifyRawOp(&op)))
      return failure();
  for (Value output : plan.getBody()->back().getOperands()) {
    std::optional<uint64_t> groups;
    if (failed(verifyMergedGroups(output, groups)))
      return failure();
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Table plans
//===----------------------------------------------------------------------===//

namespace {
/// Checks that no op mixes the rows of different tables, or rows and groups.
class TablePlanVerifier {
public:
  explicit TablePlanVerifier(PlanOp plan)
      : plan(plan), groups(plan.getBody()->getNumArguments()) {}

  LogicalResult verify();

private:
  /// The index of a table, or `groups`. A constant has none, and fits any.
  using Domain = std::optional<unsigned>;

  LogicalResult verifyOp(Operation *op);
  LogicalResult verifyThroughLink(Operation *op, Value index, Value foreign);
  LogicalResult verifyGroup(GroupOp group);
  LogicalResult verifyLabel(LabelOp label);
  LogicalResult unify(Operation *op, ValueRange operands, Domain &domain);
  std::string describe(unsigned domain);

  PlanOp plan;
  const unsigned groups;
  DenseMap<Value, Domain> domains;
  /// For each link, the table whose rows it numbers.
  DenseMap<Value, unsigned> targets;
  GroupOp firstFold;
};
} // namespace

std::string TablePlanVerifier::describe(unsigned domain) {
  if (domain == groups)
    return "the groups";
  return ("the rows of '" + plan.getArgumentName(domain) + "'").str();
}

LogicalResult TablePlanVerifier::unify(Operation *op, ValueRange operands,
                                       Domain &domain) {
  for (Value operand : operands) {
    Domain actual = domains.lookup(operand);
    if (domain && actual && domain != actual) {
      InFlightDiagnostic error = op->emitOpError("expected a column over ")
                                 << describe(*domain) << ", got one over "
                                 << describe(*actual);
      error.attachNote(operand.getLoc()) << "the column is defined here";
      return error;
    }
    if (actual)
      domain = actual;
  }
  for (Value result : op->getResults())
    domains[result] = domain;
  return success();
}

LogicalResult TablePlanVerifier::verifyThroughLink(Operation *op, Value index,
                                                   Value foreign) {
  auto target = targets.find(index);
  if (target == targets.end())
    return op->emitOpError("expected an index that 'fold.link' gave");
  if (foreign.getDefiningOp<PairOp>())
    return op->emitOpError("expected one key; pair two 'fold.via' instead");
  Domain domain = target->second;
  if (failed(unify(op, foreign, domain)))
    return failure();
  domains[op->getResult(0)] = domains.lookup(index);
  if (targets.contains(foreign))
    targets.try_emplace(op->getResult(0), targets.lookup(foreign));
  return success();
}

LogicalResult TablePlanVerifier::verifyGroup(GroupOp group) {
  if (group.getBy() != firstFold.getBy()) {
    InFlightDiagnostic error = group.emitOpError(
        "expected all folds of a table plan to share one address");
    error.attachNote(firstFold.getLoc()) << "this fold has another";
    return error;
  }
  Domain fact = 0;
  if (failed(unify(group, group->getOperands(), fact)))
    return failure();
  domains[group] = groups;
  return success();
}

LogicalResult TablePlanVerifier::verifyLabel(LabelOp label) {
  Value key = label.getKey();
  if (!llvm::is_contained(getPairedAddresses(firstFold.getBy()), key))
    return label.emitOpError(
        "expected one of the keys that the folds group by");
  while (auto via = key.getDefiningOp<ViaOp>())
    key = via.getForeign();
  Type expected = key.getDefiningOp<KeyOp>().getInput().getType();
  if (label.getType() != expected)
    return label.emitOpError("expected a result of type ")
           << expected << ", got " << label.getType();
  domains[label] = groups;
  return success();
}

LogicalResult TablePlanVerifier::verifyOp(Operation *op) {
  for (Type type : op->getResultTypes())
    if (Type element = getElementType(type); element && element.isInteger(256))
      return op->emitOpError("expected at most 128 bits in a table plan");
  if (isa<AndOp, OrOp, XorOp, NotOp>(op) &&
      !isa<MaskType>(op->getResult(0).getType()))
    return op->emitOpError("expected masks in a table plan");
  if (isa<AddOp, SubOp, MulOp, DivOp, RemOp>(op)) {
    Type element = getElementType(op->getResult(0));
    if (isInteger(element) && element.getIntOrFloatBitWidth() < 64)
      return op->emitOpError("expected at least 64 bits in a table plan, got ")
             << element;
  }

  Domain domain;
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](GatherOp op) {
        return verifyThroughLink(op, op.getIndex(), op.getSource());
      })
      .Case([&](ViaOp op) {
        return verifyThroughLink(op, op.getIndex(), op.getForeign());
      })
      .Case([&](LinkOp op) -> LogicalResult {
        Domain key = domains.lookup(op.getKey());
        Domain target = domains.lookup(op.getTarget());
        if (!key || !target || *key >= *target || *target == groups)
          return op.emitOpError("expected a column of one table, and then one "
                                "of a table that the plan lists later");
        domains[op] = key;
        targets[op] = *target;
        return success();
      })
      .Case([&](PairOp op) -> LogicalResult {
        if (op.getStaticGroups())
          return op.emitOpError("expected no 'groups' in a table plan");
        return unify(op, op->getOperands(), domain);
      })
      .Case([&](GroupOp op) { return verifyGroup(op); })
      .Case([&](LabelOp op) { return verifyLabel(op); })
      .Case([&](ResultOp op) {
        domain = groups;
        return unify(op, op->getOperands(), domain);
      })
      .Default(
          [&](Operation *op) { return unify(op, op->getOperands(), domain); });
}

LogicalResult TablePlanVerifier::verify() {
  for (BlockArgument argument : plan.getBody()->getArguments()) {
    if (!isa<TableType>(argument.getType()))
      return emitError(argument.getLoc(), "expected only tables, got ")
             << argument.getType();
    domains[argument] = argument.getArgNumber();
  }
  auto folds = plan.getBody()->getOps<GroupOp>();
  if (folds.empty())
    return plan.emitOpError("expected at least one 'fold.group'");
  firstFold = *folds.begin();
  for (Operation &op : *plan.getBody())
    if (failed(verifyOp(&op)))
      return failure();

  // Unused folds may be removed, so they cannot say which groups exist.
  SetVector<Operation *> used;
  used.insert(&plan.getBody()->back());
  for (size_t i = 0; i < used.size(); ++i)
    for (Value operand : used[i]->getOperands())
      if (Operation *producer = operand.getDefiningOp())
        used.insert(producer);
  if (llvm::none_of(used, llvm::IsaPred<GroupOp>))
    return used[0]->emitOpError("expected to use a fold, if only as 'groups'");
  return success();
}

//===----------------------------------------------------------------------===//
// Both
//===----------------------------------------------------------------------===//

static LogicalResult verifyPlacement(Operation *op, bool inTablePlan) {
  if (!isa_and_nonnull<FoldDialect>(op->getDialect()))
    return op->emitOpError("expected only ops of the fold dialect in a plan");
  if (inTablePlan && op->hasTrait<RawOnly>())
    return op->emitOpError("expected a raw plan, got a table plan");
  if (!inTablePlan && op->hasTrait<TableOnly>())
    return op->emitOpError("expected a table plan, got a raw plan");
  // Dominance is checked only after this verifier, which follows operands.
  for (Value operand : op->getOperands()) {
    Operation *producer = operand.getDefiningOp();
    Operation *user = operand.getParentBlock()->findAncestorOpInBlock(*op);
    if (!user || (producer && !producer->isBeforeInBlock(user)))
      return op->emitOpError("expected operands that are defined before it");
  }
  return success();
}

LogicalResult PlanOp::verifyRegions() {
  if (getNames().size() != getBody()->getNumArguments())
    return emitOpError("expected a name for each of ")
           << getBody()->getNumArguments() << " arguments, got "
           << getNames().size();
  bool takesTables = isTablePlan();
  auto place = [&](Operation *op) -> WalkResult {
    return verifyPlacement(op, takesTables);
  };
  if (getBodyRegion().walk<WalkOrder::PreOrder>(place).wasInterrupted())
    return failure();
  if (Operation *excess = findExcessOp(*this, getRecord() && !takesTables))
    return excess->emitOpError("is past the limits of a plan: ")
           << kMaxArguments << " arguments, " << kMaxOps << " ops, "
           << kMaxDepth << " in a chain, and " << kMaxAddressLanes
           << " parts in an address or a merge";
  return takesTables ? TablePlanVerifier(*this).verify() : verifyRawPlan(*this);
}
