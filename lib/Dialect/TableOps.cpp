// Builds and verifies the ops that only table plans hold.

#include "Dialect/FoldOps.h"
#include "Dialect/FoldStates.h"
#include "Dialect/TypeBridge.h"
#include "Support/Names.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

LogicalResult LinkOp::verify() {
  Type key = getElementType(getKey()), target = getElementType(getTarget());
  if (key != target && !(isInteger(key) && isInteger(target)))
    return emitOpError("expected keys of one type, got ")
           << key << " and " << target;
  return success();
}

static LogicalResult verifyLiteral(CallOp call, Attribute literal,
                                   LiteralKind kind) {
  auto expect = [&](bool holds, const Twine &what) -> LogicalResult {
    if (holds)
      return success();
    return call.emitOpError("expected ") << what << ", got " << literal;
  };
  auto text = dyn_cast<StringAttr>(literal);
  auto integer = dyn_cast<IntegerAttr>(literal);
  bool isSmall = integer && integer.getType().isSignlessInteger(64) &&
                 integer.getValue().isSignedIntN(32);
  switch (kind) {
  case LiteralKind::Values:
    return verifyStoredValue(call, literal,
                             getElementType(call.getInputs()[0]));
  case LiteralKind::Text:
    return expect(text != nullptr, "a string");
  case LiteralKind::Integer:
    return expect(isSmall, "an integer of 32 bits");
  case LiteralKind::Positive:
    return expect(isSmall && integer.getInt() > 0,
                  "a positive integer of 32 bits");
  case LiteralKind::CalendarUnit:
    return expect(text && isAmong(text, kCalendarUnits),
                  "one of the units " + kCalendarUnits);
  }
  llvm_unreachable("unknown kind of literal");
}

/// Kernels compute a formula, so its numbers are as those of arithmetic.
static LogicalResult verifyOperands(CallOp call,
                                    const ScalarFunction &function) {
  Type shared;
  for (auto [index, input] : llvm::enumerate(call.getInputs())) {
    Type element = getElementType(input);
    TypeClass takes = function.getOperandClass(index);
    if (!belongsTo(exportType(element), takes))
      return call.emitOpError("expected ")
             << describe(takes) << ", got " << element;
    bool isArithmetic = function.formula && takes == TypeClass::Number &&
                        !function.statedResult;
    if (!isArithmetic && takes != TypeClass::Bytes)
      continue;
    if (shared && element != shared)
      return call.emitOpError("expected operands of one type, got ")
             << shared << " and " << element;
    if (isInteger(element) && element.getIntOrFloatBitWidth() < 64)
      return call.emitOpError("expected integers of at least 64 bits, got ")
             << element;
    shared = element;
  }
  return success();
}

const ScalarFunction &CallOp::getFunction() {
  return *findScalarFunction(getCallee());
}

LogicalResult CallOp::verify() {
  const ScalarFunction *function = findScalarFunction(getCallee());
  if (!function)
    return emitOpError("expected a known function, got ") << getCalleeAttr();
  if (!function->takesOperands(getInputs().size()) ||
      (getLiterals().size() != function->literals.size() &&
       !llvm::is_contained(function->literals, LiteralKind::Values)))
    return emitOpError("expected ")
           << function->operands.size() << " columns and "
           << function->literals.size() << " literals, got "
           << getInputs().size() << " and " << getLiterals().size();
  if (failed(verifyOperands(*this, *function)))
    return failure();
  for (auto [index, literal] : llvm::enumerate(getLiterals()))
    if (failed(verifyLiteral(*this, literal, function->getLiteralKind(index))))
      return failure();

  Type actual = getElementType(getType());
  if (std::optional<TypeClass> stated = function->statedResult) {
    if (belongsTo(exportType(actual), *stated))
      return success();
    return emitOpError("expected the result to be ")
           << describe(*stated) << ", got " << actual;
  }
  Type expected = function->result
                      ? importType(getContext(), *function->result)
                      : getElementType(getInputs()[function->resultOperand]);
  if (actual != expected)
    return emitOpError("expected a result of ")
           << expected << ", got " << actual;
  return success();
}

LogicalResult MatchOp::verify() {
  Type element = getElementType(getInput());
  if (getKind() != MatchKind::In &&
      (!isBytes(element) || getLiterals().size() != 1))
    return emitOpError("expected text and one string for '")
           << stringifyMatchKind(getKind()) << "'";
  for (Attribute literal : getLiterals())
    if (failed(verifyStoredValue(*this, literal, element)))
      return failure();
  return success();
}

LogicalResult CalendarOp::verify() {
  Type input = getElementType(getInput());
  CalendarUnit unit = getUnit();
  bool extracts = getFunction() == CalendarFunction::Extract;
  bool hourOfTime =
      isa<TimeType>(input) && extracts && unit == CalendarUnit::Hour;
  if (!isa<TimestampType, DateType>(input) && !hourOfTime)
    return emitOpError("expected dates or timestamps, got ") << input;

  bool known = getAmount() >= 1;
  if (extracts)
    known = getAmount() == 1 &&
            llvm::is_contained({CalendarUnit::Year, CalendarUnit::Month,
                                CalendarUnit::Day, CalendarUnit::Hour},
                               unit);
  else if (getFunction() == CalendarFunction::Add)
    known = unit == CalendarUnit::Month;
  if (!known)
    return emitOpError("cannot ")
           << stringifyCalendarFunction(getFunction()) << " " << getAmount()
           << " " << stringifyCalendarUnit(unit);

  Type expected = extracts ? getSignedType(getContext(), 64) : input;
  if (getElementType(getType()) != expected)
    return emitOpError("expected a result of ")
           << expected << ", got " << getElementType(getType());
  return success();
}

LogicalResult StatisticOp::verify() {
  const Statistic *statistic = findStatistic(getName());
  if (!statistic || statistic->name != getName())
    return emitOpError("expected a known statistic, got ") << getNameAttr();
  StateType state = getState().getType();
  if (!getFoldKind(state).givesStatistics() ||
      state.getElements().size() != statistic->operands)
    return emitOpError("expected power sums or moments of ")
           << (statistic->operands == 1 ? "one lane" : "two lanes") << ", got "
           << state;
  return success();
}

/// Verifies that only a result shows it, and that the result can.
static LogicalResult verifySummaryUses(SummaryOp summary) {
  for (Operation *user : summary->getUsers()) {
    auto result = dyn_cast<ResultOp>(user);
    if (!result)
      return summary.emitOpError("expected only 'fold.result' to use it");
    if (!result.getOrder().empty() || result.getLimit() || result.getOffset())
      return summary.emitOpError("expected a result with no order and no cut");
    for (Value column : result.getColumns())
      if (auto other = column.getDefiningOp<SummaryOp>();
          other && !other.getInputs().empty() &&
          other.getInputs()[0] != summary.getInputs()[0])
        return summary.emitOpError(
            "expected all summaries of a result to have one first operand");
  }
  return success();
}

LogicalResult SummaryOp::verify() {
  const Summary *summary = findSummary(getName());
  if (!summary)
    return emitOpError("expected a known summary, got ") << getNameAttr();
  if (getInputs().size() != summary->operands)
    return emitOpError("expected ")
           << summary->operands << " columns, got " << getInputs().size();
  for (auto [index, input] : llvm::enumerate(getInputs()))
    if (TypeClass takes = index ? TypeClass::Integer : summary->takes;
        !belongsTo(exportType(getElementType(input)), takes))
      return emitOpError("expected ")
             << describe(takes) << ", got " << getElementType(input);
  FloatAttr fraction = getFractionAttr();
  if (summary->isQuantile() != (fraction != nullptr) ||
      (fraction && !(std::abs(fraction.getValueAsDouble()) <= 1)))
    return emitOpError("expected 'at' a fraction from -1 to 1 for a quantile, "
                       "and for nothing else");
  Type expected = importType(
      getContext(),
      summary->getResultType(exportType(getElementType(getInputs()[0]))));
  if (getElementType(getType()) != expected)
    return emitOpError("expected a result of ")
           << expected << ", got " << getElementType(getType());
  return verifySummaryUses(*this);
}

void SetsOp::build(OpBuilder &builder, OperationState &state, ValueRange keys,
                   ArrayRef<std::vector<unsigned>> sets) {
  SmallVector<Attribute> lists;
  for (const std::vector<unsigned> &set : sets)
    lists.push_back(builder.getI64ArrayAttr(llvm::to_vector_of<int64_t>(set)));
  build(builder, state, keys, builder.getArrayAttr(lists));
}

std::vector<std::vector<unsigned>> SetsOp::getPositions() {
  std::vector<std::vector<unsigned>> sets;
  for (auto set : getSets().getAsRange<ArrayAttr>()) {
    sets.emplace_back();
    for (auto position : set.getAsRange<IntegerAttr>())
      sets.back().push_back(position.getInt());
  }
  return sets;
}

LogicalResult SetsOp::verify() {
  if (getSets().empty() || getSets().size() > kMaxSets)
    return emitOpError("expected from 1 to ")
           << kMaxSets << " sets, got " << getSets().size();
  for (auto set : getSets().getAsRange<ArrayAttr>())
    for (auto position : set.getAsRange<IntegerAttr>())
      if (position.getValue().uge(getKeys().size()))
        return emitOpError("expected positions below ")
               << getKeys().size() << ", got " << position.getInt();
  for (Value key : getKeys())
    if (!isa_and_nonnull<KeyOp, ViaOp>(key.getDefiningOp()))
      return emitOpError("expected keys that 'fold.key' or 'fold.via' gave");
  for (Operation *user : getResult().getUsers())
    if (!isa<GroupOp, LabelOp, RunOp>(user))
      return emitOpError("expected only folds and labels to use it");
  return success();
}
