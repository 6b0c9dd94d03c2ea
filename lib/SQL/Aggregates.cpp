// Builds SQL's aggregates from the dialect's folds.

#include "SQL/Aggregates.h"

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
  Term sumDurations(const Term &term, bool isAverage);
  Term takeStatistic(const Statistic &statistic, ArrayRef<Term> arguments);
  Term combine(Kind kind, ArrayRef<Term> arguments);
  std::optional<Term> findFirst(ArrayRef<SortTerm> order);

  TermBuilder &b;
  const Expr &call;
  Value by, where;
};
} // namespace

Term sql::buildFold(TermBuilder &b, Kind kind, ValueRange values,
                    const ColumnType &type, Value by, Value where) {
  Value state = b.create<GroupOp>(kind, values, by, where, nullptr);
  return Term::of(type, b.create<FinalizeOp>(b.getColumn(type), state));
}

Term Folder::fold(Kind kind, ValueRange values, const ColumnType &type,
                  Value filter) {
  return buildFold(b, kind, values, type, by, filter);
}

Term Folder::count(const Term &term) {
  if (term.form != Term::Form::Column && !term.isNull())
    return fold(Kind::Count, {}, kInt64, where);
  Value isValid = buildIsValid(b, term);
  return fold(Kind::Count, {}, kInt64, b.narrow(where, isValid));
}

static Term requireNumber(TermBuilder &b, const Expr &call, const Term &value) {
  if (!value.type.isNumber())
    b.mismatch(value, "a number for " + call.text);
  return value;
}

Term Folder::sum(const Term &term, bool isAverage) {
  if (isAverage && (term.isMoment() || term.is(TypeKind::Time)))
    b.refuse("the average of " + b.describe(term));
  if (term.is(TypeKind::Duration))
    return sumDurations(term, isAverage);
  Term number = term.is(TypeKind::Bool) && !isAverage
                    ? b.convert(term, {TypeKind::Int, 8})
                    : requireNumber(b, call, term);

  ColumnType type = kFloat64;
  if (number.isInteger())
    type = {TypeKind::Int, number.type.bits <= 32 && !isAverage ? 64U : 128U};
  else if (number.is(TypeKind::Decimal))
    type = {TypeKind::Decimal, 0, kMaxPrecision, number.type.scale};
  Term total = fold(Kind::SumSym, b.emit(number), type, where);
  if (!isAverage)
    return total;
  Value dividend = b.emit(total, kFloat64);
  return Term::of(kFloat64,
                  b.create<DivOp>(dividend, b.emit(count(term), kFloat64)));
}

Term Folder::sumDurations(const Term &term, bool isAverage) {
  Term duration =
      isAverage ? b.convert(term, getFineDuration(term.type)) : term;
  Term total = sum(b.cast(duration, kInt64), /*isAverage=*/false);
  if (isAverage)
    total = buildArithmetic(b, "//", total, count(term));
  return b.cast(b.cast(total, kInt64), duration.type);
}

Term Folder::takeStatistic(const Statistic &statistic,
                           ArrayRef<Term> arguments) {
  bool hasFloats = llvm::any_of(
      arguments, [](const Term &term) { return term.is(TypeKind::Float); });
  auto values = llvm::map_to_vector(arguments, [&](const Term &term) {
    return b.emit(requireNumber(b, call, term),
                  hasFloats ? kFloat64 : term.type);
  });
  Value state = b.create<GroupOp>(hasFloats ? Kind::Moments : Kind::PowerSums,
                                  values, by, where, nullptr);
  return Term::of(kFloat64, b.create<StatisticOp>(statistic.name, state));
}

/// Builds a fold whose result has the type of its first argument.
Term Folder::combine(Kind kind, ArrayRef<Term> arguments) {
  const FoldKind &info = getFoldKind(kind);
  SmallVector<Term, 1> values(arguments);
  for (Term &value : values) {
    if (value.isNull() && info.takes == TypeClass::Bool)
      value = b.convert(value, {TypeKind::Bool});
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

/// Returns an integer that rises in the term's order, and is never null.
static Term rankInOrder(TermBuilder &b, const SortTerm &term) {
  const ColumnType roomy{TypeKind::Int, 128};
  Term rank = b.cast(term.value, roomy);
  if (term.isDescending)
    rank = buildSign(b, "-", rank);
  Term beyond = Term::constant(roomy, wide(term.hasNullsFirst ? -1 : 1) << 65);
  return buildChoice(b, buildIsValid(b, term.value), {rank, beyond});
}

/// A fold skips a row with a null, so it is given an order that has none. A
/// second fold finds whether the first row's value is null.
std::optional<Term> Folder::findFirst(ArrayRef<SortTerm> order) {
  const Term &value = order.back().value;
  order = order.drop_back();
  auto hasRank = [](const SortTerm &term) {
    return term.value.type.isCountable() && !term.value.is(TypeKind::Bool);
  };
  std::vector<Term> arguments = {value};
  Kind kind = Kind::ArgMin;
  if (order.size() == 1) {
    const auto &[key, isDescending, hasNullsFirst] = order[0];
    kind = isDescending ? Kind::ArgMax : Kind::ArgMin;
    Value isValid = buildIsValid(b, key);
    arguments.push_back(Term::mask(
        isDescending != hasNullsFirst ? isValid : b.create<NotOp>(isValid)));
    Value known = b.emit(key);
    arguments.push_back(
        Term::of(key.type, b.create<SelectOp>(isValid, known,
                                              b.emitInteger(0, key.type))));
  } else if (order.size() == 2 && llvm::all_of(order, hasRank)) {
    for (const SortTerm &term : order)
      arguments.push_back(rankInOrder(b, term));
  } else {
    return std::nullopt;
  }
  Term first = combine(kind, arguments);
  arguments[0] = Term::mask(b.create<NotOp>(buildIsValid(b, value)));
  return Term::of(
      first.type,
      b.create<NullIfOp>(first.column, combine(kind, arguments).column));
}

void sql::checkAggregate(TermBuilder &b, const Aggregate &aggregate) {
  const Expr &call = aggregate.call;
  size_t expected = call.statistic ? call.statistic->operands : 1;
  if (call.folds(Encoding::Packed) || (call.isQuantile() && call.order.empty()))
    expected = 2;
  // DuckDB has longer forms of the minima and the maxima.
  if (call.operands.size() > expected && call.fold && call.fold->marksEmpty() &&
      call.fold->law != Law::Add)
    b.refuse(call.text + " with " + Twine(call.operands.size()) + " arguments");
  auto advise = [&](StringRef advice) {
    b.query.fail(ErrorCode::InvalidPlan, call.at,
                 "expected " + advice + " for " + call.text);
  };
  if (call.operands.size() > 1 && call.isCount() &&
      (call.isDistinct || !call.fold))
    advise("one value, or a tuple such as (a, b),");
  if (call.operands.size() == 1 && call.isQuantile() && call.order.empty())
    advise("a value and a fraction, or a fraction and WITHIN GROUP (ORDER BY "
           "..),");
  checkArguments(b, call, call.folds(Encoding::Count) ? 0 : expected, expected);
  if (call.isDistinct && call.statistic && expected > 1)
    b.refuse(call.text + " with DISTINCT");
  if (aggregate.arguments.size() > 3)
    b.refuse(call.text + " by more than two values");
  if (call.order.empty() &&
      (call.function == Function::First || call.function == Function::Last))
    b.query.fail(
        ErrorCode::Unsupported, call.at,
        call.text +
            " without ORDER BY is not supported, since rows are folded in any "
            "order; add one, or use any_value");
}

Pick sql::describePick(TermBuilder &b, const Aggregate &aggregate) {
  const Expr &call = aggregate.call;
  Pick pick{aggregate.order, aggregate.where};
  bool isReversed = call.function == Function::Last ||
                    (call.fold && call.fold->law == Law::Max);
  for (const Term &argument : llvm::drop_begin(aggregate.arguments))
    pick.order.push_back({argument});
  for (SortTerm &term : pick.order) {
    term.isDescending ^= isReversed;
    term.hasNullsFirst ^= call.function == Function::Last;
  }
  pick.order.push_back(
      {aggregate.arguments[0], isReversed && pick.order.empty()});
  if (call.fold || call.function == Function::AnyValue)
    for (const Term &argument : aggregate.arguments)
      pick.where = b.narrow(pick.where, buildIsValid(b, argument));
  return pick;
}

std::optional<Term> sql::buildAggregate(TermBuilder &b,
                                        const Aggregate &aggregate) {
  const auto &[call, arguments, order, by, where] = aggregate;
  Folder folder{b, call, by, where};
  if (arguments.empty())
    return folder.fold(Kind::Count, {}, kInt64, where);
  const Term &value = arguments.front();
  if (call.folds(Encoding::Count))
    return folder.count(value);
  if (call.function == Function::CountIf)
    return folder.sum(Term::mask(b.emitCondition(value)), /*isAverage=*/false);
  if (call.function == Function::Avg || call.folds(Encoding::Sum))
    return folder.sum(value, call.function == Function::Avg);
  if (call.function == Function::Fsum)
    return b.convert(
        folder.sum(requireNumber(b, call, value), /*isAverage=*/false),
        kFloat64);
  if (call.statistic)
    return folder.takeStatistic(*call.statistic, arguments);

  if (!call.fold || call.fold->marksEmpty()) {
    auto isBytes = [](const Term &term) { return term.type.isBytes(); };
    if (llvm::any_of(arguments, isBytes) ||
        llvm::any_of(llvm::map_range(order, std::mem_fn(&SortTerm::value)),
                     isBytes))
      return std::nullopt;
  }
  if (!order.empty()) {
    Pick pick = describePick(b, aggregate);
    folder.where = pick.where;
    return folder.findFirst(pick.order);
  }
  Kind kind = call.fold ? *symbolizeKind(call.fold->name) : Kind::Min;
  if (value.is(TypeKind::Bool) && (kind == Kind::Min || kind == Kind::Max))
    kind = kind == Kind::Min ? Kind::All : Kind::Any;
  return folder.combine(kind, arguments);
}
