// Builds arithmetic on durations and intervals, and differences of timestamps.

#include "SQL/Operators.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::sql;

static bool isInterval(const Term &term) {
  return term.form == Term::Form::Interval;
}

static bool isLength(const Term &term) {
  return isInterval(term) || term.is(TypeKind::Duration);
}

ColumnType sql::getFineDuration(const ColumnType &type) {
  return {TypeKind::Duration, 0, 0, std::max(type.scale, 6U)};
}

/// Gives the same stored integer another type.
static Term retype(TermBuilder &b, const Term &term, const ColumnType &type) {
  return term.isConstant() && !term.is(TypeKind::Float) &&
                 fits(term.stored, type)
             ? Term::constant(type, term.stored)
             : b.cast(term, type);
}

/// Adds or subtracts the stored values of two types with one unit.
static Term combineStored(TermBuilder &b, StringRef symbol, const Term &lhs,
                          const Term &rhs, const ColumnType &type) {
  Term first = retype(b, lhs, kInt64);
  return retype(b, buildArithmetic(b, symbol, first, retype(b, rhs, kInt64)),
                type);
}

/// Returns `base + factor * interval`, with its months and days still apart.
static Term addIntervals(TermBuilder &b, CalendarInterval base,
                         const APInt &factor,
                         const CalendarInterval &interval) {
  if (!factor.isSignedIntN(64) || !base.add(factor.getSExtValue(), interval))
    b.query.fail(ErrorCode::Overflow, b.at,
                 "expected an interval of at most 1000 years");
  return {.form = Term::Form::Interval, .interval = base};
}

/// Ties go to even. Only what is left of an even quotient becomes a float.
static Term divideToNearest(TermBuilder &b, const Term &dividend,
                            const Term &divisor) {
  Term two = Term::constant(kInt64, wide(2));
  Term twice = buildArithmetic(b, "*", divisor, two);
  Term even =
      buildArithmetic(b, "*", buildArithmetic(b, "//", dividend, twice), two);
  Term rest = buildArithmetic(b, "/", buildArithmetic(b, "%", dividend, twice),
                              divisor);
  return buildArithmetic(b, "+", even, b.cast(rest, kInt64));
}

static Term scaleLength(TermBuilder &b, StringRef symbol, const Term &length,
                        const Term &number) {
  if (symbol == "*" && isInterval(length) && number.isConstant() &&
      number.isInteger())
    return addIntervals(b, {}, number.stored, length.interval);
  Term duration = b.settle(length);
  bool isExact = symbol == "*" && number.isInteger();
  ColumnType type = isExact ? duration.type : getFineDuration(duration.type);
  Term stored = retype(b, b.convert(duration, type), kInt64);
  Term scaled =
      symbol == "/" && number.isInteger()
          ? divideToNearest(b, stored, number)
          : buildArithmetic(b, symbol == "*" ? "*" : "//", stored,
                            isExact ? number : b.convert(number, kFloat64));
  Term result = retype(b, retype(b, scaled, kInt64), type);
  if (isExact && isInterval(length) && !length.interval.microseconds)
    result.days = b.emit(
        buildArithmetic(b, "*", number,
                        Term::constant(kInt64, wide(length.interval.days))),
        kInt64);
  return result;
}

static Term moveMoment(TermBuilder &b, StringRef symbol, const Term &moment,
                       const Term &length) {
  if (isInterval(length))
    return buildShift(
        b, moment,
        addIntervals(b, {}, wide(symbol == "-" ? -1 : 1), length.interval)
            .interval);
  if (length.days && !isUniversal(moment.type.zone))
    return b.call(
        "add_days",
        {moment, buildSign(b, symbol, Term::of(kInt64, length.days))});
  unsigned scale = std::max(moment.is(TypeKind::Date) ? 6 : moment.type.scale,
                            length.type.scale);
  ColumnType type{TypeKind::Timestamp, 0, 0, scale, moment.type.zone};
  Term start = b.convert(moment, type);
  return combineStored(b, symbol, start,
                       b.convert(length, {length.type.kind, 0, 0, scale}),
                       type);
}

std::optional<Term> sql::buildOnDurations(TermBuilder &b, StringRef symbol,
                                          const Term &lhs, const Term &rhs) {
  auto isNumber = [](const Term &term) {
    return !isInterval(term) && term.type.isNumber();
  };
  if (symbol == "*" && isNumber(lhs) && isLength(rhs))
    return scaleLength(b, symbol, rhs, lhs);
  if ((symbol == "*" || symbol == "/") && isLength(lhs) && isNumber(rhs))
    return scaleLength(b, symbol, lhs, rhs);
  if (symbol != "+" && symbol != "-")
    return std::nullopt;
  if (lhs.isMoment() &&
      (isLength(rhs) ||
       (symbol == "+" && lhs.is(TypeKind::Date) && rhs.is(TypeKind::Time))))
    return moveMoment(b, symbol, lhs, rhs);
  if (isInterval(lhs) && isInterval(rhs))
    return addIntervals(b, lhs.interval, wide(symbol == "-" ? -1 : 1),
                        rhs.interval);
  bool isDifference =
      symbol == "-" &&
      (lhs.is(TypeKind::Timestamp) || rhs.is(TypeKind::Timestamp)) &&
      (lhs.isMoment() || lhs.isString()) && (rhs.isMoment() || rhs.isString());
  if (!isDifference && !(isLength(lhs) && isLength(rhs)))
    return std::nullopt;
  ColumnType common = b.unify({b.settle(lhs), b.settle(rhs)});
  Term first = b.convert(lhs, common);
  return combineStored(b, symbol, first, b.convert(rhs, common),
                       {TypeKind::Duration, 0, 0, common.scale});
}

Term sql::buildDurationPart(TermBuilder &b, StringRef part,
                            const Term &duration) {
  struct Place {
    int64_t microseconds, period;
  };
  auto place = llvm::StringSwitch<std::optional<Place>>(part)
                   .Case("day", Place{kMicrosecondsPerDay, 0})
                   .Case("hour", Place{3'600'000'000, 24})
                   .Case("minute", Place{60'000'000, 60})
                   .Case("second", Place{1'000'000, 60})
                   .Case("millisecond", Place{1'000, 60'000})
                   .Case("microsecond", Place{1, 60'000'000})
                   .Default(std::nullopt);
  if (!place)
    b.mismatch(duration, "a date or a timestamp");
  ColumnType type = getFineDuration(duration.type);
  APInt unit =
      (wide(place->microseconds) * getUnits(type)).udiv(kMicrosecondsPerDay);
  Term count =
      buildArithmetic(b, "//", retype(b, b.convert(duration, type), kInt64),
                      Term::constant(kInt64, unit));
  return place->period
             ? buildArithmetic(b, "%", count,
                               Term::constant(kInt64, wide(place->period)))
             : count;
}
