// Recognizes the ops of a plan that round, convert or move a date or a
// timestamp.

#include "Planning/TimeSteps.h"

#include "Dialect/TypeBridge.h"
#include "Support/Names.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

bool fold::isMoment(Value value) {
  return isa_and_nonnull<DateType, TimestampType>(getElementType(value));
}

Nanoseconds fold::getUnit(Value moment) {
  return kWholeDay / getUnitsPerDay(getElementType(moment));
}

std::string fold::getZone(Value moment) {
  std::string zone = exportType(getElementType(moment)).zone;
  return isUniversal(zone) ? "" : zone;
}

static std::optional<int64_t> getInteger(Value value) {
  auto constant = value.getDefiningOp<ConstantOp>();
  auto integer =
      constant ? dyn_cast<IntegerAttr>(constant.getValue()) : nullptr;
  return integer ? integer.getValue().trySExtValue() : std::nullopt;
}

/// Returns x of `x < 0 ? x + length : x`, and otherwise null.
static Value matchWrapped(Value value, Value &length) {
  auto select = value.getDefiningOp<SelectOp>();
  if (!select)
    return nullptr;
  Value rest = select.getFalseValue();
  auto test = select.getCondition().getDefiningOp<CompareOp>();
  auto sum = select.getTrueValue().getDefiningOp<AddOp>();
  if (!test || !sum || test.getPredicate() != Predicate::Lt ||
      test.getLhs() != rest || getInteger(test.getRhs()) != 0 ||
      sum.getLhs() != rest || (length && sum.getRhs() != length))
    return nullptr;
  length = sum.getRhs();
  return rest;
}

/// Matches how far `stored` lies past an edge, as SQL's `time_bucket` spells
/// that. States hold the spelling, so it never changes.
static std::optional<TimeGrid> matchExcess(Value excess, Value stored,
                                           Nanoseconds unit) {
  Value length, rest = matchWrapped(excess, length);
  std::optional<int64_t> phase = 0;
  if (auto moved = rest ? rest.getDefiningOp<SubOp>() : nullptr) {
    phase = getInteger(moved.getRhs());
    rest = matchWrapped(moved.getLhs(), length);
  }
  auto remainder = rest ? rest.getDefiningOp<RemOp>() : nullptr;
  if (!remainder || remainder.getLhs() != stored ||
      remainder.getRhs() != length)
    return std::nullopt;
  std::optional<int64_t> width = getInteger(length);
  if (!width || !phase || *phase < 0 || *phase >= *width)
    return std::nullopt;
  return TimeGrid::every(*width * unit, *phase * unit);
}

/// Matches arithmetic on the stored integers of a moment of this type.
static std::optional<TimeStep> matchArithmetic(Value integers, Type type) {
  Operation *op = integers.getDefiningOp();
  if (!isa<AddOp, SubOp>(op))
    return std::nullopt;
  auto stored = op->getOperand(0).getDefiningOp<CastOp>();
  if (!stored || stored.getInput().getType() != type)
    return std::nullopt;
  Value input = stored.getInput();
  if (std::optional<int64_t> amount = getInteger(op->getOperand(1)))
    return TimeStep{.kind = TimeStep::Kind::Shift,
                    .input = input,
                    .amount =
                        *amount * getUnit(input) * (isa<AddOp>(op) ? 1 : -1)};
  std::optional<TimeGrid> grid =
      matchExcess(op->getOperand(1), stored, getUnit(input));
  if (!grid || !isa<SubOp>(op))
    return std::nullopt;
  return TimeStep{TimeStep::Kind::Floor, input, *grid};
}

std::optional<TimeStep> fold::matchTimeStep(Value value) {
  using enum TimeStep::Kind;
  Operation *op = value.getDefiningOp();
  if (!isMoment(value) || !isa<CastOp, CallOp>(op))
    return std::nullopt;
  Value input = op->getOperand(0);
  TimeGrid units = TimeGrid::every(getUnit(value));
  auto call = dyn_cast<CallOp>(op);
  if (!call)
    return isMoment(input) ? TimeStep{Cast, input, units}
                           : matchArithmetic(input, value.getType());
  if (call.getCallee() == "same_clock" && getZone(value).empty())
    return TimeStep{getZone(input).empty() ? Cast : Clock, input, units};
  if (!isMoment(input))
    return std::nullopt;
  if (call.getCallee() == "add_months" && getZone(input).empty())
    return TimeStep{AddMonths, input};
  if (call.getCallee() != "floor_time")
    return std::nullopt;
  StringRef unit = cast<StringAttr>(call.getLiterals()[1]);
  TimeGrid grid = TimeGrid::ofUnits(
      cast<IntegerAttr>(call.getLiterals()[0]).getInt(), unit, getZone(input));
  // In a zone, 24 hours are no day. A date cannot hold the start of an hour.
  if (isAmong(unit, "hour minute second") &&
      (grid.step >= kWholeDay || !refines(units, grid)))
    return std::nullopt;
  return TimeStep{Floor, input, grid};
}

std::optional<TimeGrid> TimeStep::getInputGrid(const TimeGrid &wanted) const {
  if (wanted.kind == TimeGrid::Kind::NoEdge)
    return wanted;
  if (kind == Kind::Shift)
    return wanted.beforeAdding(amount);
  if (kind == Kind::AddMonths) {
    TimeGrid months = TimeGrid::ofUnits(1, "month", "");
    return refines(months, wanted) ? std::optional(months) : std::nullopt;
  }
  if (kind == Kind::Clock && !wanted.zone.empty())
    return std::nullopt;
  // Rounding within the buckets that are wanted changes nothing.
  TimeGrid needed = refines(grid, wanted) ? wanted : grid;
  if (kind == Kind::Clock)
    needed.zone = getZone(input);
  return needed;
}

/// Returns the shortest unit that a format of `strftime` shows, unless that is
/// under a minute, or it shows the zone.
static StringRef findShownUnit(StringRef format) {
  constexpr std::array<std::pair<StringLiteral, StringLiteral>, 5> kLetters = {
      {{"year", "%Yy"},
       {"month", "bhBm"},
       {"day", "aAwudjxUWVG"},
       {"hour", "HIp"},
       {"minute", "M"}}};
  const auto *shortest = kLetters.begin();
  for (size_t at; (at = format.find('%')) != StringRef::npos;) {
    format = format.substr(at + 1);
    format.consume_front("-");
    StringRef letter = format.take_front();
    format = format.substr(1);
    const auto *found = llvm::find_if(
        kLetters, [&](auto unit) { return unit.second.contains(letter); });
    if (found == kLetters.end())
      return "";
    shortest = std::max(shortest, found);
  }
  return shortest->first;
}

std::optional<TimeGrid> fold::findGrain(CallOp call) {
  StringRef unit = call.getFunction().grain;
  if (call.getCallee() == "strftime")
    unit = findShownUnit(cast<StringAttr>(call.getLiterals()[0]));
  if (unit.empty() || !isMoment(call.getInputs()[0]))
    return std::nullopt;
  return TimeGrid::ofUnits(1, unit, getZone(call.getInputs()[0]));
}

TimeGrid fold::findAlignment(Value moment) {
  using enum TimeStep::Kind;
  TimeGrid units = TimeGrid::every(getUnit(moment));
  std::optional<TimeStep> step = matchTimeStep(moment);
  if (!step || !step->grid.zone.empty())
    return units;
  if (step->kind == Floor)
    return step->grid;
  TimeGrid inner = findAlignment(step->input);
  if (step->kind == Shift)
    return inner.beforeAdding(-step->amount).value_or(units);
  return step->kind == Cast && refines(units, inner) ? inner : units;
}
