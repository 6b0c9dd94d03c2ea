// Computes the parts of dates and times.

#include "Functions/Clock.h"
#include "Functions/Functions.h"
#include "llvm/ADT/StringSwitch.h"

using namespace segfold;

template <auto kGetPart>
static Data extractPart(const Arguments &x) {
  return mapClockTimes(
      x, [](const ClockTime &time) { return std::invoke(kGetPart, time); });
}

template <auto kGetName>
static Data namePart(const Arguments &x) {
  return spellClockTimes(x, [](const ClockTime &time, TextWriter &out) {
    out.append(std::invoke(kGetName, time));
  });
}

/// There is no century 0.
template <int64_t kYears>
static int64_t countEras(const ClockTime &time) {
  int64_t year = time.getYear();
  return year > 0 ? (year - 1) / kYears + 1 : year / kYears - 1;
}

static int64_t getDecade(const ClockTime &time) { return time.getYear() / 10; }

static int64_t getQuarter(const ClockTime &time) {
  return (time.getMonth() + 2) / 3;
}

static int64_t getIsoYear(const ClockTime &time) {
  return time.getThursday().getYear();
}

static int64_t getYearWeek(const ClockTime &time) {
  int64_t year = getIsoYear(time);
  return 100 * year + (year > 0 ? 1 : -1) * time.getIsoWeek();
}

template <int64_t kPerSecond>
static int64_t countInMinute(const ClockTime &time) {
  return time.getSecond() * kPerSecond +
         time.nanoseconds / (kNanosecondsPerSecond / kPerSecond);
}

static int64_t getLastDay(const ClockTime &time) {
  std::chrono::year_month_day date = time.getDate();
  return std::chrono::sys_days(date.year() / date.month() / std::chrono::last)
      .time_since_epoch()
      .count();
}

BoundFunction segfold::bindDatePart(const FunctionCall &call) {
  return llvm::StringSwitch<Data (*)(const Arguments &)>(call.function->name)
      .Case("millennium", extractPart<countEras<1000>>)
      .Case("century", extractPart<countEras<100>>)
      .Case("decade", extractPart<getDecade>)
      .Case("year", extractPart<&ClockTime::getYear>)
      .Case("quarter", extractPart<getQuarter>)
      .Case("month", extractPart<&ClockTime::getMonth>)
      .Case("day", extractPart<&ClockTime::getDayOfMonth>)
      .Case("dayofyear", extractPart<&ClockTime::getDayOfYear>)
      .Case("dayofweek", extractPart<&ClockTime::getWeekday>)
      .Case("isodow", extractPart<&ClockTime::getIsoWeekday>)
      .Case("week", extractPart<&ClockTime::getIsoWeek>)
      .Case("isoyear", extractPart<getIsoYear>)
      .Case("yearweek", extractPart<getYearWeek>)
      .Case("hour", extractPart<&ClockTime::getHour>)
      .Case("minute", extractPart<&ClockTime::getMinute>)
      .Case("second", extractPart<&ClockTime::getSecond>)
      .Case("millisecond", extractPart<countInMinute<1'000>>)
      .Case("microsecond", extractPart<countInMinute<1'000'000>>)
      .Case("last_day", extractPart<getLastDay>)
      .Case("dayname", namePart<&ClockTime::getDayName>)
      .Case("monthname", namePart<&ClockTime::getMonthName>)
      .Default(nullptr);
}
