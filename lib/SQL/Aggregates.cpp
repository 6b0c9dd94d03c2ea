// Builds SQL's aggregates from the dialect's folds.

#include "SQL/Operators.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

namespace {
struct Folder {
  Term fold(Kind kind, ValueRange values, const ColumnType &type, Value filter);
  Term count(const Term &term);
  Term sum(const Term &term, bool isAverage);
  Term foldMask(Kind kind, const Term &term);
  Term pick(Kind kind, ArrayRef<Term> arguments);

  TermBuilder &b;
  const Expr &call;
  Value by, where;
};
} // namespace

Term Folder::fold(Kind kind, ValueRange values, const ColumnType &type,
                  Value filter) {
  Value state = b.create<GroupOp>(kind, values, by, filter, nullptr);
  return Term::of(type, b.create<FinalizeOp>(b.getColumn(type), state));
}

Term Folder::count(const Term &term) {
  if (term.form != Term::Form::Column && !term.isNull())
    return fold(Kind::Count, {}, kInt64, where);
  Value isValid = buildIsValid(b, term);
  return fold(Kind::Count, {}, kInt64,
              where ? b.create<AndOp>(where, isValid) : isValid);
}

Term Folder::sum(const Term &term, bool isAverage) {
  const ColumnType real{TypeKind::Float, 64};
  if (isAverage && (term.isMoment() || term.is(TypeKind::Time)))
    b.refuse("the average of " + b.describe(term));
  Term number = term;
  if (term.is(TypeKind::Bool) && !isAverage)
    number = b.convert(term, {TypeKind::Int, 8});
  if (!number.type.isNumber())
    b.mismatch(term, "a number for " + call.text);

  ColumnType type = real;
  if (number.isInteger())
    type = {TypeKind::Int, number.type.bits <= 32 && !isAverage ? 64U : 128U};
  else if (number.is(TypeKind::Decimal))
    type = {TypeKind::Decimal, 0, kMaxPrecision, number.type.scale};
  Term total = fold(Kind::SumSym, b.emit(number), type, where);
  if (!isAverage)
    return total;
  Value dividend = b.emit(total, real);
  return Term::of(real, b.create<DivOp>(dividend, b.emit(count(term), real)));
}

/// `any` and `all` have a value for no rows, where SQL has null.
Term Folder::foldMask(Kind kind, const Term &term) {
  if (!term.isNull() && !term.is(TypeKind::Bool))
    b.mismatch(term, "a Boolean for " + call.text);
  Value result =
      fold(kind, b.emitCondition(term), {TypeKind::Bool}, where).column;
  Value rows = count(term).column;
  Value isEmpty =
      b.create<CompareOp>(Predicate::Eq, rows, b.emitInteger(0, kInt64));
  return Term::mask(b.create<NullIfOp>(result, isEmpty));
}

Term Folder::pick(Kind kind, ArrayRef<Term> arguments) {
  if (arguments.size() > 3)
    b.refuse(call.text + " by more than two values");
  SmallVector<Value> values;
  for (const Term &argument : arguments) {
    if (argument.type.isBytes())
      b.refuse(call.text + " of " + b.describe(argument));
    values.push_back(b.emit(argument));
  }
  return fold(kind, values, arguments.front().type, where);
}

Term sql::buildAggregate(TermBuilder &b, const Expr &call,
                         ArrayRef<Term> arguments, Value by, Value where) {
  Folder folder{b, call, by, where};
  Function function = call.function;
  if (function == Function::Count && arguments.empty())
    return folder.fold(Kind::Count, {}, kInt64, where);
  bool hasOrder = function == Function::ArgMin || function == Function::ArgMax;
  checkArguments(b, call, hasOrder ? 2 : 1);
  if (hasOrder)
    return folder.pick(
        function == Function::ArgMin ? Kind::ArgMin : Kind::ArgMax, arguments);

  const Term &value = arguments.front();
  if (function == Function::Count)
    return folder.count(value);
  if (function == Function::Sum || function == Function::Avg)
    return folder.sum(value, function == Function::Avg);
  bool isLeast = function == Function::Min || function == Function::BoolAnd;
  if (function == Function::BoolOr || function == Function::BoolAnd ||
      value.is(TypeKind::Bool))
    return folder.foldMask(isLeast ? Kind::All : Kind::Any, value);
  return folder.pick(isLeast ? Kind::Min : Kind::Max, value);
}
