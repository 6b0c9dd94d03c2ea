// Moves and rounds dates and timestamps.

#include "SQL/Operators.h"

#include "Support/Names.h"
#include "llvm/ADT/StringSwitch.h"

#include <chrono>

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

/// DuckDB counts buckets from Monday 2000-01-03, and months from 2000-01.
constexpr int64_t kOriginDays = 10'959;
constexpr int64_t kOriginMonths = 360;

static const ColumnType kTimestamp{TypeKind::Timestamp, 0, 0, 6};

static void expectMoment(TermBuilder &b, const Term &term) {
  if (!term.isMoment())
    b.mismatch(term, "a date or a timestamp");
}

static Term floorToUnits(TermBuilder &b, const Term &moment, int64_t amount,
                         StringRef unit) {
  return b.call("floor_time", moment,
                {b.ops.getI64IntegerAttr(amount), b.ops.getStringAttr(unit)});
}

/// Returns a length in a type's units, if it is a whole number of them.
static std::optional<APInt> countUnits(int64_t microseconds,
                                       const ColumnType &type) {
  APInt scaled = wide(microseconds) * getUnits(type);
  if (scaled.srem(kMicrosecondsPerDay))
    return std::nullopt;
  return scaled.sdiv(kMicrosecondsPerDay);
}

/// Keeps the moment's unit, unless the length needs a finer one.
static std::pair<Term, int64_t> alignUnits(TermBuilder &b, Term moment,
                                           int64_t microseconds) {
  if (!countUnits(microseconds, moment.type))
    moment =
        b.convert(moment, {TypeKind::Timestamp, 0, 0, 6, moment.type.zone});
  APInt units = countUnits(microseconds, moment.type).value_or(APInt());
  if (!units.isSignedIntN(63))
    b.query.fail(ErrorCode::Overflow, b.at,
                 "the interval is too long for " + moment.type.str());
  return {moment, units.getSExtValue()};
}

static Term addMonths(TermBuilder &b, const Term &moment, int64_t amount) {
  using namespace std::chrono;
  if (!amount)
    return moment;
  if (moment.isConstant() && moment.type.zone.empty()) {
    APInt perDay = getUnits(moment.type);
    APInt day = llvm::APIntOps::RoundingSDiv(moment.stored, perDay,
                                             APInt::Rounding::DOWN);
    // The calendar counts years in 16 bits.
    if (day.isSignedIntN(24)) {
      sys_days before{days(day.getSExtValue())};
      year_month_day after = year_month_day(before) + months(amount);
      if (!after.ok())
        after = after.year() / after.month() / last;
      APInt stored =
          moment.stored + wide((sys_days(after) - before).count()) * perDay;
      if (fits(stored, moment.type))
        return Term::constant(moment.type, stored);
    }
  }
  return b.call("add_months", moment, b.ops.getI64IntegerAttr(amount));
}

Term sql::buildShift(TermBuilder &b, const Term &start,
                     CalendarInterval interval) {
  bool hasClocks = !isUniversal(start.type.zone);
  Term moved = start;
  // In a zone, going back takes the time of day first, which undoes an
  // addition.
  if (!start.type.zone.empty() &&
      (interval.months || (interval.days && hasClocks)) &&
      std::min({interval.months, interval.days, interval.microseconds}) < 0)
    moved = buildShift(
        b, start, {.microseconds = std::exchange(interval.microseconds, 0)});
  moved = addMonths(b, moved, interval.months);
  if (interval.days && hasClocks)
    moved = b.call(
        "add_days",
        {moved, Term::constant(kInt64, wide(std::exchange(interval.days, 0)))});
  if (moved.is(TypeKind::Date))
    moved = b.convert(moved, kTimestamp);
  auto [moment, units] = alignUnits(
      b, moved, interval.days * kMicrosecondsPerDay + interval.microseconds);
  if (!units)
    return moment;
  if (moment.isConstant() && fits(moment.stored + wide(units), moment.type))
    return Term::constant(moment.type, moment.stored + wide(units));
  Value stored = b.cast(moment, kInt64).column;
  Value sum = b.create<AddOp>(stored, b.emitInteger(units, kInt64));
  return b.cast(Term::of(kInt64, sum), moment.type);
}

/// Rounds down to a multiple of a fixed length from the origin, in UTC.
static Term floorToLength(TermBuilder &b, const Term &given,
                          int64_t microseconds) {
  auto [moment, width] = alignUnits(b, given, microseconds);
  if (width == 1)
    return moment;
  int64_t phase = (getUnits(moment.type) * kOriginDays).srem(width);
  if (moment.isConstant() && b.query.now)
    return Term::constant(moment.type, llvm::APIntOps::RoundingSDiv(
                                           moment.stored - wide(phase),
                                           wide(width), APInt::Rounding::DOWN) *
                                               width +
                                           wide(phase));
  Value stored = b.cast(moment, kInt64).column;
  Value length = b.emitInteger(width, kInt64), zero = b.emitInteger(0, kInt64);
  auto wrap = [&](Value rest) {
    Value isNegative = b.create<CompareOp>(Predicate::Lt, rest, zero);
    return b.create<SelectOp>(isNegative, b.create<AddOp>(rest, length), rest);
  };
  Value excess = wrap(b.create<RemOp>(stored, length));
  if (phase)
    excess = wrap(b.create<SubOp>(excess, b.emitInteger(phase, kInt64)));
  return b.cast(Term::of(kInt64, b.create<SubOp>(stored, excess)), moment.type);
}

static std::optional<std::string> readUnit(StringRef unit) {
  std::string lower = unit.lower();
  if (lower.ends_with('s'))
    lower.pop_back();
  return isAmong(lower, kCalendarUnits) ? std::optional(lower) : std::nullopt;
}

Term sql::buildDateTrunc(TermBuilder &b, StringRef name, const Term &moment) {
  if (int64_t years = llvm::StringSwitch<int64_t>(name)
                          .Case("decade", 10)
                          .Case("century", 100)
                          .Case("millennium", 1000)
                          .Default(0)) {
    expectMoment(b, moment);
    Term floor = floorToUnits(b, moment, years, "year");
    return moment.is(TypeKind::Date) ? b.convert(floor, kTimestamp) : floor;
  }
  std::optional<std::string> unit = readUnit(name);
  std::optional<CalendarInterval> length = parseInterval(("1 " + name).str());
  if (!length || (!unit && !isIntervalUnit(name.lower())))
    b.refuse("date_trunc to '" + name + "'");
  expectMoment(b, moment);
  bool isDate = moment.is(TypeKind::Date);
  Term floor = moment;
  if (unit && (length->months || !isUniversal(moment.type.zone)))
    floor = floorToUnits(b, moment, 1, *unit);
  else if (int64_t microseconds =
               length->days * kMicrosecondsPerDay + length->microseconds;
           countUnits(microseconds, moment.type))
    floor = floorToLength(b, moment, microseconds);
  return isDate ? b.convert(floor, kTimestamp) : floor;
}

Term sql::buildTimeBucket(TermBuilder &b, const Term &width,
                          const Term &moment) {
  std::optional<CalendarInterval> interval = width.interval;
  if (width.isString())
    interval = parseInterval(width.text);
  if (!interval || (!width.isString() && width.form != Term::Form::Interval))
    b.mismatch(width, "an interval");
  if (moment.is(TypeKind::Time))
    b.refuse("time_bucket of a time of day");
  expectMoment(b, moment);
  int64_t months = interval->months;
  int64_t microseconds =
      interval->days * kMicrosecondsPerDay + interval->microseconds;
  if (months < 0 || microseconds < 0 || !months == !microseconds)
    b.query.fail(ErrorCode::InvalidPlan, width.source ? width.source->at : b.at,
                 "expected a positive width, in months or in shorter units");
  if (!months) {
    Term floor = floorToLength(b, moment, microseconds);
    return moment.is(TypeKind::Date) ? b.cast(floor, moment.type) : floor;
  }

  ColumnType universal = moment.type;
  universal.zone.clear();
  // The dialect counts months from 1970, so other phases move there and back.
  int64_t phase = kOriginMonths % months;
  Term floor = floorToUnits(b, addMonths(b, b.cast(moment, universal), -phase),
                            months, "month");
  return b.cast(addMonths(b, floor, phase), moment.type);
}
