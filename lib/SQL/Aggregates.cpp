// Builds SQL's aggregates from the dialect's folds.

#include "Dialect/FoldStates.h"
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
  Term combine(Kind kind, ArrayRef<Term> arguments);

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

/// Builds a fold whose result has the type of its first argument.
Term Folder::combine(Kind kind, ArrayRef<Term> arguments) {
  const FoldKind &info = getFoldKind(kind);
  if (arguments.size() > 3)
    b.refuse(call.text + " by more than two values");
  SmallVector<Term, 1> values(arguments);
  for (Term &value : values) {
    if (value.isNull() && info.takes == TypeClass::Bool)
      value = b.convert(value, {TypeKind::Bool});
    if (value.type.isBytes() && info.marksEmpty())
      b.refuse(call.text + " of " + b.describe(value));
    if (!belongsTo(value.type, info.takes))
      b.mismatch(value, describe(info.takes) + " for " + call.text);
  }
  auto columns = llvm::map_to_vector(
      values, [&](const Term &value) { return b.emit(value); });
  Term result = fold(kind, columns, values[0].type, where);
  if (info.marksEmpty())
    return result;
  // The seed is a value, where SQL has null.
  Value rows = count(arguments[0]).column;
  Value isEmpty =
      b.create<CompareOp>(Predicate::Eq, rows, b.emitInteger(0, kInt64));
  return Term::of(result.type, b.create<NullIfOp>(result.column, isEmpty));
}

Term sql::buildAggregate(TermBuilder &b, const Expr &call,
                         ArrayRef<Term> arguments, Value by, Value where) {
  Folder folder{b, call, by, where};
  if (call.folds(Encoding::Count) && arguments.empty())
    return folder.fold(Kind::Count, {}, kInt64, where);
  checkArguments(b, call, call.folds(Encoding::Packed) ? 2 : 1);

  const Term &value = arguments.front();
  if (call.folds(Encoding::Count))
    return folder.count(value);
  if (call.function == Function::Avg || call.folds(Encoding::Sum))
    return folder.sum(value, call.function == Function::Avg);
  Kind kind = *symbolizeKind(call.fold->name);
  if (value.is(TypeKind::Bool) && (kind == Kind::Min || kind == Kind::Max))
    kind = kind == Kind::Min ? Kind::All : Kind::Any;
  return folder.combine(kind, arguments);
}
