// Types and builds arithmetic.

#include "SQL/Operators.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

/// DuckDB keeps a result within 64 bits if its operands are.
constexpr unsigned kNarrowPrecision = 18;

static Term emitOperator(TermBuilder &b, StringRef symbol,
                         const ColumnType &type, const Term &lhs,
                         const Term &rhs) {
  // A bound such as `0.06 - 0.01` then compares in its column's own type.
  if (lhs.isConstant() && rhs.isConstant() && type.kind != TypeKind::Float &&
      StringRef("+-*").contains(symbol)) {
    APInt value = symbol == "+"   ? lhs.stored + rhs.stored
                  : symbol == "-" ? lhs.stored - rhs.stored
                                  : lhs.stored * rhs.stored;
    if (fits(value, type))
      return Term::constant(type, value);
  }
  Value first = b.emit(lhs), second = b.emit(rhs);
  if (symbol == "+")
    return Term::of(type, b.create<AddOp>(first, second));
  if (symbol == "-")
    return Term::of(type, b.create<SubOp>(first, second));
  if (symbol == "*")
    return Term::of(type, b.create<MulOp>(b.getColumn(type), first, second));
  if (symbol == "%")
    return Term::of(type, b.create<RemOp>(first, second));
  Value quotient = b.create<DivOp>(first, second);
  if (symbol == "//" && type.kind == TypeKind::Float)
    quotient = b.create<NullIfOp>(
        quotient,
        b.create<CompareOp>(Predicate::Eq, second, b.emitInteger(0, type)));
  return Term::of(type, quotient);
}

static Term multiplyDecimals(TermBuilder &b, const Term &lhs, const Term &rhs) {
  ColumnType left = asDecimal(lhs.type), right = asDecimal(rhs.type);
  unsigned scale = left.scale + right.scale;
  if (scale > kMaxPrecision)
    b.query.fail(ErrorCode::Overflow, b.at,
                 "expected at most 38 digits after the point, got " +
                     Twine(scale) + "; cast one side to DOUBLE");
  bool isNarrow =
      std::max(left.precision, right.precision) <= kNarrowPrecision &&
      scale < kNarrowPrecision;
  unsigned precision = std::min(left.precision + right.precision,
                                isNarrow ? kNarrowPrecision : kMaxPrecision);
  Term first = b.convert(lhs, left);
  return emitOperator(b, "*", {TypeKind::Decimal, 0, precision, scale}, first,
                      b.convert(rhs, right));
}

/// Returns the type of the result, which is also that of both operands.
static ColumnType getResultType(StringRef symbol, ColumnType common,
                                const Term &lhs, const Term &rhs) {
  bool isDecimal = common.kind == TypeKind::Decimal;
  if (common.kind == TypeKind::Float)
    return common;
  if (symbol == "/" || (symbol == "//" && isDecimal))
    return {TypeKind::Float, 64};
  if (!isDecimal)
    return common.bits < 64 ? kInt64 : common;
  if (symbol == "%")
    return common;
  bool isNarrow = std::max(asDecimal(lhs.type).precision,
                           asDecimal(rhs.type).precision) <= kNarrowPrecision;
  common.precision = std::min(common.precision + 1,
                              isNarrow ? kNarrowPrecision : kMaxPrecision);
  return common;
}

static Term buildOnMoment(TermBuilder &b, StringRef symbol, const Term &lhs,
                          const Term &rhs) {
  bool isDifference = symbol == "-" && rhs.isMoment();
  if (!isDifference && !(lhs.is(TypeKind::Date) && rhs.isInteger()))
    b.mismatch(rhs, "an interval");

  auto getDays = [&](const Term &term) {
    return term.isConstant() && fits(term.stored, kInt64)
               ? Term::constant(kInt64, term.stored)
               : b.cast(term, kInt64);
  };
  Term start = getDays(lhs);
  Term days = emitOperator(b, symbol, kInt64, start, getDays(rhs));
  if (isDifference)
    return days;
  return days.isConstant() && fits(days.stored, lhs.type)
             ? Term::constant(lhs.type, days.stored)
             : b.cast(days, lhs.type);
}

Term sql::buildArithmetic(TermBuilder &b, StringRef symbol, Term lhs,
                          Term rhs) {
  if (symbol == "+" && rhs.isMoment() && !lhs.isMoment())
    std::swap(lhs, rhs);
  if (std::optional<Term> result = buildOnDurations(b, symbol, lhs, rhs))
    return *result;
  if ((symbol == "+" || symbol == "-") && lhs.isMoment())
    return buildOnMoment(b, symbol, lhs, rhs);
  for (const Term &side : {lhs, rhs})
    if (side.form == Term::Form::Interval || side.is(TypeKind::Time) ||
        side.is(TypeKind::Duration))
      b.refuse("'" + symbol + "' on " + TermBuilder::describe(side));
  for (const Term &side : {lhs, rhs})
    if (!side.type.isNumber())
      b.mismatch(side, "a number for '" + symbol + "'");

  ColumnType common = b.unify({lhs, rhs});
  if (common.kind == TypeKind::Decimal && symbol == "*")
    return multiplyDecimals(b, lhs, rhs);
  ColumnType type = getResultType(symbol, common, lhs, rhs);
  Term first = b.convert(lhs, type);
  return emitOperator(b, symbol, type, first, b.convert(rhs, type));
}

Term sql::buildSign(TermBuilder &b, StringRef symbol, const Term &operand) {
  if (operand.form == Term::Form::Interval || operand.is(TypeKind::Duration))
    return symbol == "+" ? operand
                         : buildArithmetic(b, "*", operand,
                                           Term::constant(kInt64, wide(-1)));
  if (!operand.type.isNumber())
    b.mismatch(operand, "a number after '" + symbol + "'");
  if (symbol == "+")
    return operand;
  ColumnType type = operand.type;
  // Subtracting from zero would lose the sign of a zero.
  if (type.kind == TypeKind::Float)
    return emitOperator(b, "*", type, operand,
                        Term::of(type, b.emitInteger(-1, type)));
  if (operand.isInteger())
    type = b.unify({Term::constant(kInt64, wide(0)), operand});
  return emitOperator(b, "-", type, Term::constant(type, wide(0)),
                      b.convert(operand, type));
}
