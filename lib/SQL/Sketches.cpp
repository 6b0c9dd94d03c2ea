// Builds the finer groups of each sketch, and the summaries of them.

#include "SQL/Sketches.h"

#include "SQL/Operators.h"

#include <format>

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

const Term &sql::getAggregatedValue(const Aggregate &aggregate) {
  return aggregate.call.isQuantile() && !aggregate.order.empty()
             ? aggregate.order[0].value
             : aggregate.arguments[0];
}

std::optional<Sketch> sql::findSketch(const Aggregate &aggregate) {
  const Expr &call = aggregate.call;
  if (call.function == Function::ApproxQuantile)
    return Sketch::Buckets;
  if (call.function == Function::ApproxCountDistinct)
    return Sketch::Registers;
  if (call.isQuantile() || call.function == Function::Median ||
      call.function == Function::Mode)
    return Sketch::Values;
  // The distinct values come in any order, which must not show in their sum.
  bool isExactSum = call.function == Function::Fsum ||
                    (call.isDistinct && (call.function == Function::Avg ||
                                         call.folds(Encoding::Sum)));
  if (isExactSum && aggregate.arguments[0].is(TypeKind::Float))
    return Sketch::Bands;
  return std::nullopt;
}

std::vector<Term> sql::foldSketch(TermBuilder &b, Sketch sketch,
                                  const Expr &call, const Term &value,
                                  Value where, Refine refine) {
  Value by;
  auto groupBy = [&](const Term &key) {
    Value column = b.emit(key);
    by = refine(column);
    return Term::of(
        key.type, b.create<LabelOp>(column.getType(), b.create<KeyOp>(column)));
  };
  auto fold = [&](Kind kind, ValueRange values, const ColumnType &type) {
    return buildFold(b, kind, values, type, by, where);
  };
  auto count = [&] { return fold(Kind::Count, {}, kInt64); };

  switch (sketch) {
  case Sketch::Values:
    return {groupBy(value.is(TypeKind::Bool)
                        ? b.convert(value, {TypeKind::Int, 8})
                        : value),
            count()};
  case Sketch::Buckets:
    // The sketch's error is relative, and a moment has no natural zero.
    if (!value.type.isNumber() && !value.is(TypeKind::Duration))
      b.mismatch(value, "a number or a duration for " + call.text +
                            " (quantile_disc takes any type)");
    groupBy(
        b.call("float_bucket",
               b.convert(value.type.isNumber() ? value : b.cast(value, kInt64),
                         kFloat64)));
    return {fold(Kind::Min, b.emit(value), value.type), count()};
  case Sketch::Registers: {
    Value both = b.emit(b.call("hash_register", value), kInt64);
    Value ranks = b.emitInteger(64, kInt64);
    Term number = Term::of(kInt64, b.create<DivOp>(both, ranks));
    Term rank = b.cast(Term::of(kInt64, b.create<RemOp>(both, ranks)),
                       {TypeKind::Int, 8});
    return {groupBy(b.cast(number, {TypeKind::Int, 16})),
            fold(Kind::Max, rank.column, rank.type)};
  }
  case Sketch::Bands: {
    auto addLimbs = [&](StringRef name) {
      return fold(Kind::Sum, b.call(name, value).column, {TypeKind::Int, 128});
    };
    return {groupBy(b.cast(b.call("float_band", value), {TypeKind::Int, 8})),
            addLimbs("float_high"), addLimbs("float_low")};
  }
  }
  llvm_unreachable("unknown sketch");
}

/// A quotient of constants, such as `$percent / 100`, is no constant in a plan.
static std::optional<double> evaluateReal(Value column) {
  Operation *op = column.getDefiningOp();
  if (!getElementType(column).isF64())
    return std::nullopt;
  if (auto constant = dyn_cast<ConstantOp>(op))
    return cast<FloatAttr>(constant.getValue()).getValueAsDouble();
  if (!isa<SubOp, DivOp>(op))
    return std::nullopt;
  std::optional<double> lhs = evaluateReal(op->getOperand(0));
  std::optional<double> rhs = lhs ? evaluateReal(op->getOperand(1)) : lhs;
  if (!rhs)
    return std::nullopt;
  return isa<SubOp>(op) ? *lhs - *rhs : *lhs / *rhs;
}

/// A negative one counts from the top.
static double readFraction(TermBuilder &b, const Aggregate &aggregate) {
  const Expr &call = aggregate.call;
  if (call.function == Function::Median)
    return 0.5;
  const Term &given = aggregate.arguments.back();
  size_t at = call.operands.back()->at;
  if (given.isNull() || !given.type.isNumber())
    b.mismatch(given, "a fraction for " + call.text);
  std::optional<double> fraction = evaluateReal(b.emit(given, kFloat64));
  if (!fraction)
    b.query.refuse(at,
                   "a fraction for " + call.text + " that is not a constant");
  bool isSigned =
      call.function != Function::ApproxQuantile && aggregate.order.empty();
  if (!(*fraction <= 1 && *fraction >= (isSigned ? -1 : 0)))
    b.query.fail(ErrorCode::InvalidPlan, at,
                 std::format("expected a fraction from {} to 1 for {}, got {}",
                             isSigned && *fraction < 0 ? -1 : 0, call.text,
                             *fraction));
  return !aggregate.order.empty() && aggregate.order[0].isDescending
             ? -*fraction
             : *fraction + 0.0;
}

static StringRef chooseSummary(TermBuilder &b, const Aggregate &aggregate) {
  const Term &value = getAggregatedValue(aggregate);
  bool isContinuous = belongsTo(value.type, TypeClass::Ordered);
  switch (aggregate.call.function) {
  case Function::Median:
    return isContinuous && !value.is(TypeKind::Duration) ? "quantile_cont"
                                                         : "quantile_disc";
  case Function::QuantileCont:
    if (!isContinuous)
      b.mismatch(value, "a number or a time for " + aggregate.call.text);
    return "quantile_cont";
  case Function::QuantileDisc:
  case Function::ApproxQuantile:
    return "quantile_disc";
  case Function::Mode:
    return "mode";
  case Function::ApproxCountDistinct:
    return "approx_count_distinct";
  default:
    return "fsum";
  }
}

Term sql::buildSummary(TermBuilder &b, const Aggregate &aggregate,
                       ArrayRef<Term> operands) {
  const Summary &summary = *findSummary(chooseSummary(b, aggregate));
  FloatAttr fraction;
  if (summary.isQuantile())
    fraction = b.ops.getF64FloatAttr(readFraction(b, aggregate));
  ColumnType type = summary.getResultType(operands[0].type);
  return Term::of(type,
                  b.create<SummaryOp>(
                      b.getColumn(type), summary.name,
                      llvm::map_to_vector(operands, std::mem_fn(&Term::column)),
                      fraction));
}

Term sql::restoreType(TermBuilder &b, const Aggregate &aggregate,
                      const Term &summary) {
  const Term &value = getAggregatedValue(aggregate);
  if (value.is(TypeKind::Bool) && !aggregate.call.isCount())
    return b.convert(summary, value.type);
  if (aggregate.call.function == Function::ApproxQuantile &&
      value.is(TypeKind::Float))
    return b.convert(summary, kFloat64);
  return summary;
}
