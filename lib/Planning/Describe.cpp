// Words a table plan's columns and folds for people.

#include "Planning/Describe.h"

#include "Dialect/TypeBridge.h"
#include "Planning/RuntimeColumns.h"
#include "Planning/TimeSteps.h"
#include "Support/Decimal.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>
#include <format>

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

static std::string describeLiteral(Attribute literal, Type element) {
  if (auto text = dyn_cast<StringAttr>(literal))
    return "'" + text.str() + "'";
  if (auto real = dyn_cast<FloatAttr>(literal))
    return std::format("{}", real.getValueAsDouble());
  if (auto bit = dyn_cast<BoolAttr>(literal))
    return bit.getValue() ? "true" : "false";
  APSInt value = cast<IntegerAttr>(literal).getAPSInt();
  if (isa<DateType, TimestampType>(element)) {
    int64_t units = getUnitsPerDay(element);
    int64_t days = llvm::divideFloorSigned(value.getExtValue(), units);
    std::chrono::sys_days date{std::chrono::days(days)};
    if (std::abs(days) < 1'000'000 && units == 1)
      return std::format("{:%F}", date);
    if (std::abs(days) < 1'000'000)
      return std::format(
          "{:%F %T}",
          date + std::chrono::seconds(llvm::mod(value.getExtValue(), units) /
                                      (units / 86'400)));
  }
  return segfold::placePoint(llvm::toString(value, 10, value.isSigned()),
                             getScale(element));
}

static std::string describeLiterals(CallOp call) {
  constexpr size_t kShown = 4;
  SmallVector<std::string> texts;
  for (auto [index, literal] :
       llvm::enumerate(call.getLiterals().getValue().take_front(kShown)))
    if (isa<StringAttr>(literal) ||
        call.getFunction().getLiteralKind(index) == LiteralKind::Values)
      texts.push_back(
          describeLiteral(literal, getElementType(call.getInputs()[0])));
    else
      texts.push_back(std::to_string(cast<IntegerAttr>(literal).getInt()));
  if (call.getLiterals().size() > kShown)
    texts.emplace_back("...");
  return llvm::join(texts, ", ");
}

static StringRef getInfix(Operation *op) {
  static constexpr std::array predicates = {"=", "<>", "<", "<=", ">", ">="};
  return TypeSwitch<Operation *, StringRef>(op)
      .Case([](AddOp) { return "+"; })
      .Case([](SubOp) { return "-"; })
      .Case([](MulOp) { return "*"; })
      .Case([](DivOp) { return "/"; })
      .Case([](RemOp) { return "%"; })
      .Case([](LinkOp) { return "="; })
      .Case([](CompareOp op) {
        return predicates[static_cast<size_t>(op.getPredicate())];
      })
      .Case<AndOp, OrOp, XorOp>(
          [](Operation *op) { return op->getName().stripDialect(); })
      .Default(StringRef());
}

static std::string describe(Value value, unsigned depth, bool isNested) {
  Operation *op = value.getDefiningOp();
  if (auto step = isa<CastOp>(op) ? matchTimeStep(value) : std::nullopt;
      step && step->kind == TimeStep::Kind::Floor)
    return llvm::formatv("time_bucket('{0}', {1})", step->grid.str(),
                         describe(step->input, depth, /*isNested=*/false));
  if (isa<CastOp>(op) && isMoment(op->getOperand(0)) &&
      isa<DateType>(getElementType(value)))
    return "date(" + describe(op->getOperand(0), depth, /*isNested=*/false) +
           ")";
  if (isa<CastOp, GatherOp, FinalizeOp, LabelOp, KeyOp>(op))
    return describe(op->getOperand(0), depth, isNested);
  // A test that only hides some rows says little of the value.
  if (auto hidden = dyn_cast<NullIfOp>(op);
      hidden && hidden.getCondition().getDefiningOp<SelectOp>())
    return describe(hidden.getInput(), depth, isNested);
  if (isa<SetsOp>(op))
    return "the grouping set";
  if (auto column = dyn_cast<ColumnOp>(op))
    return column.getName().str();
  if (auto constant = dyn_cast<ConstantOp>(op))
    return describeLiteral(constant.getValue(), getElementType(value));
  if (!depth)
    return "...";

  auto nested = [&](Value operand) {
    return describe(operand, depth - 1, true);
  };
  auto call = [&](const Twine &name, ValueRange operands) {
    auto plain = [&](Value value) { return describe(value, depth - 1, false); };
    return (name + "(" + llvm::join(llvm::map_range(operands, plain), ", ") +
            ")")
        .str();
  };
  if (StringRef infix = getInfix(op); !infix.empty())
    return llvm::formatv(isNested ? "({0} {1} {2})" : "{0} {1} {2}",
                         nested(op->getOperand(0)), infix,
                         nested(op->getOperand(1)));
  return TypeSwitch<Operation *, std::string>(op)
      .Case([&](GroupOp op) {
        return call(op.getKind() == Kind::SumSym ? "sum"
                                                 : stringifyKind(op.getKind()),
                    op.getValues());
      })
      .Case([&](StatisticOp op) {
        return call(op.getName(),
                    op.getState().getDefiningOp<GroupOp>().getValues());
      })
      .Case([&](SummaryOp op) {
        return call(op.getName(), op.getInputs().take_front());
      })
      .Case([&](CallOp op) -> std::string {
        if (op.getFunction().statedResult || op.getCallee() == "to_text")
          return llvm::formatv("cast({0} as {1})",
                               describe(op.getInputs()[0], depth - 1, false),
                               exportType(getElementType(value)).str());
        std::string literals = describeLiterals(op);
        if (!literals.empty() && isa<MaskType>(op.getType()) &&
            op.getInputs().size() == 1)
          return llvm::formatv("{0} {1} ({2})", nested(op.getInputs()[0]),
                               op.getCallee(), literals);
        std::string text = call(op.getCallee(), op.getInputs());
        return literals.empty() ? text
                                : text.insert(text.size() - 1, ", " + literals);
      })
      .Default([&](Operation *op) {
        return call(op->getName().stripDialect(), op->getOperands());
      });
}

std::string fold::describe(Value value) {
  return ::describe(value, /*depth=*/5, /*isNested=*/false);
}

std::string fold::describeOverflow(Value column) {
  SetVector<StringRef> causes;
  SetVector<Value> parts;
  parts.insert(column);
  for (size_t i = 0; i < parts.size(); ++i) {
    Operation *op = parts[i].getDefiningOp();
    if (!op || isa<LabelOp, FinalizeOp, StatisticOp>(op))
      continue;
    parts.insert_range(op->getOperands());
    if (auto call = dyn_cast<CallOp>(op); overflowsToNull(parts[i]))
      causes.insert(call.getFunction().failure);
    else if (auto row = dyn_cast<RowOp>(op); row && row.canOverflow())
      causes.insert(kDoesNotFit);
  }
  return describeFailure(describe(column), causes.getArrayRef());
}
