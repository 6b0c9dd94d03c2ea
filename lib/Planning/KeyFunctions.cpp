// Computes the columns of a query from the keys of a state's groups.
//
// A column is a function of the keys if its operands are. One that reads a time
// also is if it stays the same throughout the bucket that a key gives for that
// time. Any time in the bucket then stands in for those of the rows.

#include "Planning/KeyFunctions.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

KeyFunctions::KeyFunctions(const DigestedSubplan &query,
                           const DigestedSubplan &state,
                           const DerivationOptions &options, Block &body)
    : b(body.getParentOp()->getLoc(), body.getParentOp()->getContext()),
      query(query), state(state), options(options), body(body) {
  b.setInsertionPointToEnd(&body);
  foreign.map(query.body->getArguments(), body.getArguments());
  for (auto [index, key] : llvm::enumerate(state.grouping.keys)) {
    keys[state.digests.at(key)] = index;
    addBuckets(index);
  }
}

/// Returns the grid of a step's input, whose result is known by its bucket in
/// `outer`.
static std::optional<TimeGrid> combine(TimeGrid outer, const TimeStep &step) {
  using enum TimeStep::Kind;
  if (step.kind == Shift && outer.kind == TimeGrid::Kind::Fixed)
    return outer.beforeAdding(step.amount);
  if (step.kind == Shift || step.kind == AddMonths)
    return std::nullopt;
  if (refines(outer, step.grid))
    outer = step.grid;
  else if (!refines(step.grid, outer))
    return std::nullopt;
  if (step.kind != Clock)
    return outer;
  // An hour that the clocks repeat would be one bucket in two pieces.
  if (!outer.zone.empty() || !outer.hasWholeDays())
    return std::nullopt;
  outer.zone = getZone(step.input);
  return outer;
}

void KeyFunctions::addBuckets(size_t key) {
  Value value = state.grouping.keys[key];
  if (!isMoment(value))
    return;
  Bucket bucket{key, TimeGrid::every(getUnit(value)), {}};
  while (std::optional<TimeStep> step = matchTimeStep(value)) {
    std::optional<TimeGrid> grid = combine(bucket.grid, *step);
    if (!grid)
      return;
    bucket.grid = *grid;
    bucket.steps.push_back(*step);
    buckets[state.digests.at(value = step->input)].push_back(bucket);
  }
}

Value KeyFunctions::readKey(size_t key) {
  Type type = state.grouping.keys[key].getType();
  Value labels =
      b.create<ColumnOp>(type, body.getArgument(0), Regrouping::nameKey(key));
  if (isFloat(getElementType(type)))
    mayLackSign.insert(labels);
  return labels;
}

Value KeyFunctions::copy(Value column, IRMapping &known) {
  if (!known.contains(column)) {
    for (Value operand : column.getDefiningOp()->getOperands())
      copy(operand, known);
    b.clone(*column.getDefiningOp(), known);
  }
  return known.lookup(column);
}

/// The column reads only `from` and constants. Returns null if `to` is.
Value KeyFunctions::copyWith(Value column, Value from, Value to) {
  IRMapping known;
  known.map(from, to);
  return to ? copy(column, known) : nullptr;
}

//===----------------------------------------------------------------------===//
// Times
//===----------------------------------------------------------------------===//

/// Returns the start of the bucket, in the type of the time that lies in it.
Value KeyFunctions::restoreTime(const Bucket &bucket) {
  Value time = readKey(bucket.key);
  for (const TimeStep &step : bucket.steps) {
    Type type = step.input.getType();
    if (step.kind == TimeStep::Kind::Clock) {
      time = b.create<CallOp>(type, "same_clock", time, b.getArrayAttr({}));
      continue;
    }
    if (step.kind == TimeStep::Kind::Shift) {
      Type si64 = getSignedType(b.getContext(), 64);
      auto units = static_cast<int64_t>(step.amount / getUnit(time));
      Value stored = b.create<CastOp>(LaneType::get(si64), time);
      time = b.create<SubOp>(stored, b.constant(si64, units));
    }
    if (time.getType() != type)
      time = b.create<CastOp>(type, time);
  }
  return time;
}

/// Returns a time that lies in the same bucket of `grid` as `moment` does.
Value KeyFunctions::findTimeInBucket(Value moment, const TimeGrid &grid) {
  if (Value exact = derive(moment))
    return exact;
  for (const Bucket &bucket : buckets[query.digests.at(moment)])
    if (auto zones = refinesIfAligned(bucket.grid, grid, options.findOffset)) {
      Value time = restoreTime(bucket);
      for (const std::string &zone : *zones)
        alignments.emplace_back(time, bucket.grid).second.zone = zone;
      return time;
    }
  std::optional<TimeStep> step = matchTimeStep(moment);
  std::optional<TimeGrid> inner =
      step ? step->getInputGrid(grid) : std::nullopt;
  if (!step || !inner)
    return nullptr;
  return copyWith(moment, step->input, findTimeInBucket(step->input, *inner));
}

Value KeyFunctions::deriveBound(CompareOp compare) {
  Predicate predicate = compare.getPredicate();
  if (predicate == Predicate::Eq || predicate == Predicate::Ne)
    return nullptr;
  for (unsigned side : {0, 1}) {
    Value moment = compare->getOperand(side),
          bound = compare->getOperand(1 - side), known = derive(bound);
    if (!known)
      continue;
    // Otherwise the bound counts with the times below it.
    bool startsBucket =
        (predicate == Predicate::Lt || predicate == Predicate::Ge) == !side;
    Nanoseconds past = startsBucket ? 0 : getUnit(bound);
    std::optional<TimeGrid> grid = findAlignment(bound).beforeAdding(-past);
    if (auto constant = bound.getDefiningOp<ConstantOp>())
      grid = {.kind = TimeGrid::Kind::OneEdge,
              .origin = cast<IntegerAttr>(constant.getValue()).getSInt() *
                            getUnit(bound) +
                        past};
    if (Value time = grid ? findTimeInBucket(moment, *grid) : nullptr)
      return b.create<CompareOp>(predicate, side ? known : time,
                                 side ? time : known);
  }
  return nullptr;
}

Value KeyFunctions::deriveFromBucket(Value column) {
  Operation *op = column.getDefiningOp();
  Value moment = op->getOperand(0);
  std::optional<TimeGrid> grid;
  if (std::optional<TimeStep> step = matchTimeStep(column)) {
    moment = step->input;
    grid = step->getInputGrid(TimeGrid::every(getUnit(column)));
  } else if (!isMoment(moment)) {
    return nullptr;
  } else if (auto compare = dyn_cast<CompareOp>(op)) {
    return deriveBound(compare);
  } else if (auto call = dyn_cast<CallOp>(op)) {
    grid = findGrain(call);
  } else if (isa<IsValidOp>(op)) {
    grid.emplace();
  }
  return grid ? copyWith(column, moment, findTimeInBucket(moment, *grid))
              : nullptr;
}

//===----------------------------------------------------------------------===//
// Columns
//===----------------------------------------------------------------------===//

Value KeyFunctions::deriveFromOperands(Operation *op) {
  IRMapping known;
  bool isZeroUnsure = false;
  for (OpOperand &use : op->getOpOperands()) {
    unsigned number = use.getOperandNumber();
    bool isForeign =
        (isa<LinkOp>(op) && number) || (isa<GatherOp>(op) && !number);
    Value operand = isForeign ? copy(use.get(), foreign) : derive(use.get());
    if (!operand)
      return nullptr;
    known.map(use.get(), operand);
    if (!mayLackSign.contains(operand))
      continue;
    // The two zeros are one label.
    auto call = dyn_cast<CallOp>(op);
    if (call ? call.getFunction().tellsZerosApart : isa<DivOp>(op) && number)
      return nullptr;
    isZeroUnsure = true;
  }
  Value result = b.clone(*op, known)->getResult(0);
  if (isZeroUnsure && isFloat(getElementType(result)))
    mayLackSign.insert(result);
  return result;
}

Value KeyFunctions::derive(Value column) {
  if (auto found = derived.find(column); found != derived.end())
    return found->second;
  Value result;
  if (auto key = keys.find(query.digests.at(column)); key != keys.end()) {
    result = readKey(key->second);
  } else if (auto stored = column.getDefiningOp<ColumnOp>()) {
    if (llvm::is_contained(options.constants, stored.getName()))
      result = copy(column, foreign);
  } else {
    result = deriveFromOperands(column.getDefiningOp());
    result = result ? result : deriveFromBucket(column);
  }
  return derived[column] = result;
}
