// Builds each kind of scalar expression.

#include "SQL/Operators.h"
#include "Support/TypeNames.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

void sql::checkArguments(TermBuilder &b, const Expr &call, size_t expected) {
  size_t actual = call.operands.size();
  // DuckDB has longer forms of the minima, the maxima and `time_bucket`.
  if (actual > expected &&
      ((call.fold && call.fold->marksEmpty() && call.fold->law != Law::Add) ||
       call.function == Function::TimeBucket))
    b.refuse(call.text + " with " + Twine(actual) + " arguments");
  if (actual != expected)
    b.query.fail(ErrorCode::InvalidPlan, call.at,
                 "expected " + Twine(expected) + " argument" +
                     (expected == 1 ? "" : "s") + " for " + call.text +
                     ", got " + Twine(actual));
}

/// Returns the first result whose condition is true, or else the last.
static Term buildChoice(TermBuilder &b, StringRef what,
                        ArrayRef<Value> conditions, ArrayRef<Term> results) {
  ColumnType type = b.unify(results);
  if (type.isBytes())
    b.refuse(what + " with a result of text");
  Value chosen = b.emit(results.back(), type);
  for (size_t i = conditions.size(); i--;)
    chosen =
        b.create<SelectOp>(conditions[i], b.emit(results[i], type), chosen);
  return Term::of(type, chosen);
}

static Term buildCase(TermBuilder &b, ArrayRef<Term> operands) {
  SmallVector<Value> conditions;
  std::vector<Term> results;
  for (; operands.size() > 1; operands = operands.drop_front(2)) {
    conditions.push_back(b.emitCondition(operands[0]));
    results.push_back(operands[1]);
  }
  results.push_back(operands.front());
  return buildChoice(b, "CASE", conditions, results);
}

static Term buildCall(TermBuilder &b, const Expr &call,
                      ArrayRef<Term> operands) {
  if (call.function == Function::Coalesce && !operands.empty()) {
    auto conditions =
        llvm::map_to_vector(operands.drop_back(), [&](const Term &operand) {
          return buildIsValid(b, operand);
        });
    return buildChoice(b, "coalesce", conditions, operands);
  }
  if (call.scalar) {
    checkArguments(b, call, call.scalar->operands.size());
    return buildFunction(b, *call.scalar, operands);
  }
  checkArguments(b, call, call.function == Function::Coalesce ? 1 : 2);
  if (call.function == Function::TimeBucket)
    return buildTimeBucket(b, operands[0], operands[1]);
  if (!operands[0].isString())
    b.mismatch(operands[0], "a unit such as 'month'");
  StringRef unit = operands[0].source->text;
  return call.function == Function::DatePart
             ? buildExtract(b, unit, operands[1])
             : buildDateTrunc(b, unit, operands[1]);
}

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

static Term buildCast(TermBuilder &b, const Expr &cast, const Term &operand) {
  std::string name = StringRef(cast.text).upper() +
                     (cast.detail.empty() ? "" : "(" + cast.detail + ")");
  std::optional<ColumnType> type = parseTypeName(name, TypeSyntax::Sql);
  if (!type)
    b.refuse("the type " + name);
  // Without an offset it takes the zone of what it meets.
  if (operand.isString() && type->kind == TypeKind::Timestamp)
    return b.readString(operand, *type);
  return b.convert(operand, *type);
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
    return buildLike(b, operands[0], operands[1]);
  default:
    return buildIsValid(b, operands[0]);
  }
}

/// Reads untyped parameters as text, in a test of text.
static std::vector<Term> adaptUntyped(const Expr &test,
                                      std::vector<Term> operands) {
  if (test.kind != Expr::Kind::Like &&
      llvm::none_of(operands,
                    [](const Term &term) { return term.type.isBytes(); }))
    return operands;
  for (Term &term : operands)
    if (term.source && term.source->isUntyped)
      term = {.form = Term::Form::String,
              .type = {TypeKind::Text},
              .source = term.source};
  return operands;
}

Term sql::buildExpression(TermBuilder &b, const Expr &expr,
                          ArrayRef<Term> operands) {
  switch (expr.kind) {
  case Expr::Kind::Number:
    if (std::optional<Term> number = TermBuilder::readNumber(expr.text))
      return *number;
    b.query.fail(ErrorCode::Overflow, expr.at, "this number is too large");
  case Expr::Kind::String:
    return {Term::Form::String, {TypeKind::Text}};
  case Expr::Kind::Bool:
    return Term::constant(
        {TypeKind::Bool},
        wide(StringRef(expr.text).equals_insensitive("true")));
  case Expr::Kind::Null:
    return {};
  case Expr::Kind::Interval:
    return buildInterval(b, expr);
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
    b.refuse("a tuple, other than the order of arg_min or arg_max,");
  default:
    Value mask = buildTest(b, expr, adaptUntyped(expr, operands));
    bool isNegated = expr.isNegated != (expr.kind == Expr::Kind::IsNull);
    return Term::mask(isNegated ? b.create<NotOp>(mask) : mask);
  }
}
