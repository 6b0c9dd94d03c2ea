// Verifies what holds across the ops of any plan, and of a raw plan.

#include "Dialect/Verifiers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// The most lanes that one address may combine, counting repeats.
constexpr unsigned kMaxAddressLanes = 1'000;
/// The metadata of the diagnostic for a plan that is too large.
constexpr StringLiteral kExcessTag = "fold.excess";

/// A stage is several times the size of the plan that it came from, so only its
/// addresses and merges, along which this verifier recurses, are limited.
static Operation *findExcessOp(PlanOp plan, bool isStage) {
  if (!isStage && plan.getBody()->getNumArguments() > kMaxArguments)
    return plan;
  DenseMap<Operation *, unsigned> depths, lanes;
  SmallVector<Operation *> ops;
  unsigned subplans = 0;
  for (Operation &op : *plan.getBody()) {
    if (auto subplan = dyn_cast<SubplanOp>(op)) {
      if (++subplans > kMaxSubplans || op.getNumOperands() > kMaxArguments)
        return &op;
      llvm::append_range(ops, llvm::make_pointer_range(*subplan.getBody()));
    } else {
      ops.push_back(&op);
    }
  }
  for (Operation &op : llvm::make_pointee_range(ops)) {
    if (isStage && !isa<LaneOp, PairOp, ViaOp, MergeOp>(op))
      continue;
    unsigned depth = 0, combined = isa<LaneOp, KeyOp>(op);
    for (Value operand : op.getOperands()) {
      depth = std::max(depth, depths.lookup(operand.getDefiningOp()));
      if (isa<PairOp, ViaOp, SetsOp, MergeOp>(op))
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

static LogicalResult reportExcess(Operation *excess) {
  InFlightDiagnostic error =
      excess->emitOpError("is past the limits of a plan: ")
      << kMaxArguments << " arguments, " << kMaxSubplans << " subplans, "
      << kMaxOps << " ops, " << kMaxDepth << " in a chain, and "
      << kMaxAddressLanes << " parts in an address or a merge";
  error.getUnderlyingDiagnostic()->getMetadata().emplace_back(kExcessTag);
  return error;
}

bool fold::reportsExcess(Diagnostic &diagnostic) {
  return llvm::any_of(diagnostic.getMetadata(), [](DiagnosticArgument tag) {
    return tag.getKind() ==
               DiagnosticArgument::DiagnosticArgumentKind::String &&
           tag.getAsString() == kExcessTag;
  });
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
        !type.isSignlessInteger(64) && !type.isF64())
      return emitError(argument.getLoc(),
                       "expected a lane, mask, state, extent, i64 or f64, got ")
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
// Both
//===----------------------------------------------------------------------===//

static LogicalResult verifyPlace(Operation *op, bool inTablePlan) {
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

LogicalResult fold::verifyPlacement(Region &body, bool takesTables) {
  auto place = [&](Operation *op) -> WalkResult {
    return verifyPlace(op, takesTables);
  };
  return failure(body.walk<WalkOrder::PreOrder>(place).wasInterrupted());
}

static LogicalResult verifyStrides(PlanOp plan) {
  ArrayRef<int64_t> strides = plan.getStrides().value_or(ArrayRef<int64_t>());
  if (strides.size() > plan.getBody()->getNumArguments())
    return plan.emitOpError("expected at most a stride for each argument");
  for (auto [argument, stride] :
       llvm::zip(plan.getBody()->getArguments(), strides)) {
    if (!stride)
      continue;
    auto lane = dyn_cast<LaneType>(argument.getType());
    if (!lane || !lane.getElement().isIntOrFloat())
      return emitError(argument.getLoc(),
                       "expected a stride only for a lane of numbers, got ")
             << argument.getType();
    int64_t bytes = lane.getElement().getIntOrFloatBitWidth() / 8;
    if (stride < bytes || stride > kMaxStride)
      return emitError(argument.getLoc(), "expected a stride from ")
             << bytes << " to 2^30 bytes, got " << stride;
  }
  return success();
}

LogicalResult PlanOp::verifyRegions() {
  if (getNames().size() != getBody()->getNumArguments())
    return emitOpError("expected a name for each of ")
           << getBody()->getNumArguments() << " arguments, got "
           << getNames().size();
  bool takesTables = isTablePlan();
  if (failed(verifyStrides(*this)) ||
      failed(verifyPlacement(getBodyRegion(), takesTables)))
    return failure();
  if (Operation *excess = findExcessOp(
          *this, takesTables ? isStaged() : getRecord().has_value()))
    return reportExcess(excess);
  return takesTables ? verifyTablePlan(*this) : verifyRawPlan(*this);
}
