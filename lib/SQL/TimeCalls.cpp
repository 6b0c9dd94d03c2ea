// Builds the functions of time that are not one call in a plan.

#include "SQL/Operators.h"
#include "Support/Names.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::sql;

constexpr llvm::StringLiteral kDateParts =
    "millennium century decade year quarter month day dayofyear dayofweek "
    "isodow week isoyear "
    "yearweek hour minute second millisecond microsecond";

static const ColumnType kInstant{TypeKind::Timestamp, 0, 0, 6, "UTC"};

static Term makeInteger(const APInt &value) {
  return Term::constant(kInt64, value);
}

/// Returns the one name of a part or a unit, of which DuckDB has several.
static std::string readPart(TermBuilder &b, const Term &name) {
  if (!name.isString())
    b.mismatch(name, "a unit such as 'month'");
  std::string lower = name.text.getValue().lower();
  StringRef word = lower;
  if (word.size() > 2)
    word.consume_back("s");
  return llvm::StringSwitch<StringRef>(word)
      .Cases("y", "yr", "year")
      .Case("mon", "month")
      .Cases("w", "weekofyear", "week")
      .Cases("d", "dayofmonth", "day")
      .Cases("dow", "weekday", "dayofweek")
      .Case("doy", "dayofyear")
      .Cases("h", "hr", "hour")
      .Cases("m", "min", "minute")
      .Cases("s", "sec", "second")
      .Cases("ms", "msec", "millisecond")
      .Cases("us", "usec", "microsecond")
      .Default(word)
      .str();
}

static Term getStoredTime(TermBuilder &b, const Term &time) {
  if (!time.isNull() && !time.isMoment() && !time.type.hasTimeUnit())
    b.mismatch(time, "a date, a time, a timestamp or a duration");
  return time.isConstant() ? makeInteger(time.stored) : b.cast(time, kInt64);
}

/// Counts units with so many digits after the second, towards zero.
static Term buildEpochIn(TermBuilder &b, const Term &time, unsigned digits) {
  APInt from = getUnits(time.type),
        to = getUnits({TypeKind::Duration, 0, 0, digits});
  return buildArithmetic(
      b, from.ugt(to) ? "//" : "*", getStoredTime(b, time),
      makeInteger(from.ugt(to) ? from.udiv(to) : to.udiv(from)));
}

static Term buildPart(TermBuilder &b, StringRef part, const Term &time) {
  if (part == "epoch")
    return buildArithmetic(
        b, "/", buildEpochIn(b, time, time.type.scale),
        makeInteger(llvm::APIntOps::pow(wide(10), time.type.scale)));
  if (!isAmong(part, kDateParts))
    b.refuse("the part '" + part + "' of a date");
  return time.is(TypeKind::Duration) ? buildDurationPart(b, part, time)
                                     : buildFunction(b, part, time);
}

/// Returns the number of the unit in which a time lies, for a unit of at least
/// a day.
static std::optional<Term> countLongUnits(TermBuilder &b, StringRef unit,
                                          const Term &time) {
  auto apply = [&](StringRef symbol, const Term &term, int64_t number) {
    return buildArithmetic(b, symbol, term, makeInteger(wide(number)));
  };
  if (unit == "day" || unit == "week")
    return getStoredTime(b, b.convert(time, kDate));
  if (unit == "year" || unit == "isoyear" || unit == "decade")
    return buildPart(b, unit, time);
  if (unit == "century" || unit == "millennium")
    return apply("//", buildPart(b, "year", time),
                 unit == "century" ? 100 : 1000);
  if (unit != "quarter" && unit != "month")
    return std::nullopt;
  Term earlier =
      apply("*", buildPart(b, "year", time), unit == "month" ? 12 : 4);
  return buildArithmetic(b, "+", earlier, buildPart(b, unit, time));
}

static Term buildDateDiff(TermBuilder &b, const std::string &unit, Terms ends) {
  ColumnType type = b.unify(ends);
  if (type.isBytes())
    type = {TypeKind::Timestamp, 0, 0, 6};
  if (llvm::all_of(ends, std::mem_fn(&Term::isNull)))
    return {.type = kInt64};
  if (!belongsTo(type, TypeClass::Temporal))
    b.mismatch(ends[0], describe(TypeClass::Temporal));
  std::optional<CalendarInterval> length = parseInterval("1 " + unit);
  std::vector<Term> counts;
  for (const Term &end : ends) {
    // A date in a zone is the same date, and may be too far for its timestamps.
    bool isDate = end.is(TypeKind::Date) && !(length && length->microseconds);
    Term time = isDate ? end : b.convert(end, type);
    if (std::optional<Term> count = countLongUnits(b, unit, time)) {
      counts.push_back(*count);
      continue;
    }
    if (!length)
      b.refuse("date_diff in '" + unit + "'");
    if (time.is(TypeKind::Time))
      time = b.cast(getStoredTime(b, time),
                    {TypeKind::Timestamp, 0, 0, type.scale});
    counts.push_back(buildEpochIn(b, buildDateTrunc(b, unit, time), 6));
  }
  Term difference = buildArithmetic(b, "-", counts[1], counts[0]);
  int64_t step = unit == "week" ? 7 : length ? length->microseconds : 0;
  return step > 1
             ? buildArithmetic(b, "//", difference, makeInteger(wide(step)))
             : difference;
}

/// A timestamp with a zone becomes that zone's clocks, and one without is read
/// on them.
static Term buildAtTimeZone(TermBuilder &b, const Term &zone,
                            const Term &given) {
  if (!zone.isString() || zone.text.empty())
    b.refuse("a time zone that is not a name in a string");
  Term time = given.is(TypeKind::Timestamp)
                  ? given
                  : b.convert(given, {TypeKind::Timestamp, 0, 0, 6});
  ColumnType plain{TypeKind::Timestamp, 0, 0, time.type.scale},
      there = plain, universal = plain;
  there.zone = zone.text.str();
  universal.zone = "UTC";
  auto rezone = [&](const Term &instant, const ColumnType &type) {
    return instant.isConstant() ? Term::constant(type, instant.stored)
                                : b.cast(instant, type);
  };
  try {
    b.catalog.getOffset(there.zone, 0);
  } catch (const segfold::Error &error) {
    b.query.fail(error.code(), b.at, error.what());
  }
  if (time.type.zone.empty())
    return rezone(b.call("same_clock", time, {}, there), universal);
  return b.call("same_clock", rezone(time, there), {}, plain);
}

/// Returns the timestamp so many seconds or milliseconds after 1970 began.
static Term buildFromEpoch(TermBuilder &b, const Term &count,
                           int64_t microseconds, const ColumnType &type) {
  if (!count.type.isNumber())
    b.mismatch(count, "a number");
  Term ticks = b.convert(
      buildArithmetic(b, "*",
                      count.isInteger() ? count : b.convert(count, kFloat64),
                      makeInteger(wide(microseconds))),
      kInt64);
  return ticks.isConstant() ? Term::constant(type, ticks.stored)
                            : b.cast(ticks, type);
}

std::optional<Term> sql::rewriteTime(TermBuilder &b, StringRef name, Terms x) {
  if (name == "epoch" || isAmong(name, kDateParts))
    return buildPart(b, name, x[0]);
  if (name == "epoch_ms" && x[0].isInteger())
    return buildFromEpoch(b, x[0], 1'000, {TypeKind::Timestamp, 0, 0, 6});
  if (name.consume_front("epoch_"))
    return buildEpochIn(b, x[0], name == "ms" ? 3 : name == "us" ? 6 : 9);
  if (name == "to_timestamp")
    return buildFromEpoch(b, x[0], 1'000'000, kInstant);
  if (name == "date_part")
    return buildPart(b, readPart(b, x[0]), x[1]);
  if (name == "date_trunc")
    return buildDateTrunc(b, readPart(b, x[0]), x[1]);
  if (name == "date_diff")
    return buildDateDiff(b, readPart(b, x[0]), x.drop_front());
  if (name == "date")
    return x[0].is(TypeKind::Text) && !x[0].isNull()
               ? b.call("parse", x[0], {}, kDate)
               : b.convert(x[0], kDate);
  if (name == "date_add")
    return buildArithmetic(b, "+", x[0], x[1]);
  if (name == "time_bucket")
    return buildTimeBucket(b, x[0], x[1]);
  if (name == "timezone")
    return buildAtTimeZone(b, x[0], x[1]);
  if (name == "strftime" && x[0].isString())
    return buildFunction(b, name, {x[1], x[0]});
  if (name != "now" && name != "today")
    return std::nullopt;
  Term now = Term::constant(kInstant, wide(b.query.now.value_or(0)));
  return name == "now" ? now : b.convert(now, kDate);
}
