// Builds each kind of scalar expression.

#include "SQL/Operators.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

static Term buildInterval(TermBuilder &b, const Expr &literal) {
  std::string text = literal.text;
  if (!literal.detail.empty())
    text = StringRef(text).trim('\'').str() + " " + literal.detail;
  std::optional<CalendarInterval> interval = parseInterval(text);
  if (!interval)
    b.query.fail(ErrorCode::Unsupported, literal.at,
                 "expected an interval of whole units, like '1 day 12 hours', "
                 "and of at most 1000 years, got '" +
                     text + "'");
  return {.form = Term::Form::Interval, .interval = *interval};
}

/// As in DuckDB, only seconds and milliseconds may have a fraction.
static Term buildCountedInterval(TermBuilder &b, const Expr &literal,
                                 Term count) {
  StringRef unit = StringRef(literal.detail).rtrim('s');
  if (!count.isInteger() && unit != "second" && unit != "millisecond")
    count =
        b.convert(rewriteRounding(b, "trunc", count).value_or(count), kInt64);
  return buildArithmetic(b, "*", buildInterval(b, literal), count);
}

static Value buildTest(TermBuilder &b, const Expr &test,
                       ArrayRef<Term> operands) {
  switch (test.kind) {
  case Expr::Kind::Compare:
    return buildComparison(b, test.text, operands[0], operands[1]);
  case Expr::Kind::Logic: {
    auto masks = llvm::map_to_vector(
        operands, [&](const Term &term) { return b.emitCondition(term); });
    return test.text == "AND" ? b.combine<AndOp>(masks)
                              : b.combine<OrOp>(masks);
  }
  case Expr::Kind::Not:
    return b.create<NotOp>(b.emitCondition(operands[0]));
  case Expr::Kind::Between: {
    Value above = buildComparison(b, ">=", operands[0], operands[1]);
    return b.create<AndOp>(above,
                           buildComparison(b, "<=", operands[0], operands[2]));
  }
  case Expr::Kind::In:
    return buildIn(b, operands[0], operands.drop_front());
  case Expr::Kind::Like:
    return buildLike(b, test, operands);
  case Expr::Kind::IsDistinct:
    return buildIsDistinct(b, operands[0], operands[1]);
  default:
    return buildIsValid(b, operands[0]);
  }
}

/// Reads untyped parameters as text, in a test of text.
static std::vector<Term> adaptUntyped(TermBuilder &b, const Expr &test,
                                      std::vector<Term> operands) {
  if (test.kind != Expr::Kind::Like &&
      llvm::none_of(operands,
                    [](const Term &term) { return term.type.isBytes(); }))
    return operands;
  for (Term &term : operands)
    term = b.asText(term);
  return operands;
}

Term sql::buildExpression(TermBuilder &b, const Expr &expr,
                          ArrayRef<Term> given) {
  // Only these have a use for the months and days of an interval.
  std::vector<Term> operands = given;
  if (!llvm::is_contained(
          {Expr::Kind::Sign, Expr::Kind::Arithmetic, Expr::Kind::Call},
          expr.kind))
    for (Term &operand : operands)
      operand = b.settle(operand);
  switch (expr.kind) {
  case Expr::Kind::Number:
    if (std::optional<Term> number = TermBuilder::readNumber(expr.text))
      return *number;
    b.query.fail(ErrorCode::Overflow, expr.at, "this number is too large");
  case Expr::Kind::String:
    return Term::string(b.ops.getStringAttr(expr.text));
  case Expr::Kind::Bool:
    return Term::constant(
        {TypeKind::Bool},
        wide(StringRef(expr.text).equals_insensitive("true")));
  case Expr::Kind::Null:
    return {};
  case Expr::Kind::Interval:
    return operands.empty() ? buildInterval(b, expr)
                            : buildCountedInterval(b, expr, operands[0]);
  case Expr::Kind::Concat:
    return b.call("append",
                  {buildText(b, operands[0]), buildText(b, operands[1])});
  case Expr::Kind::Sign:
    return buildSign(b, expr.text, operands[0]);
  case Expr::Kind::Arithmetic:
    return buildArithmetic(b, expr.text, operands[0], operands[1]);
  case Expr::Kind::Case:
    return buildCase(b, operands);
  case Expr::Kind::Cast:
    return buildCast(b, expr, operands[0]);
  case Expr::Kind::Call:
    return buildCall(b, expr, operands);
  case Expr::Kind::Tuple:
    b.refuse("a tuple, other than in a count or as the order of arg_min or "
             "arg_max,");
  default:
    Value mask = buildTest(b, expr, adaptUntyped(b, expr, operands));
    bool isNegated = expr.isNegated != (expr.kind == Expr::Kind::IsNull);
    return Term::mask(isNegated ? b.create<NotOp>(mask) : mask);
  }
}
