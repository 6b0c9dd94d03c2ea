// Rounds, moves, makes and converts dates and timestamps.

#include "Functions/Clock.h"
#include "Functions/Functions.h"
#include "llvm/ADT/StringSwitch.h"

using namespace segfold;

namespace chrono = std::chrono;
using Seconds = std::optional<int64_t>;

static int64_t getMonthsSince1970(const ClockTime &time) {
  chrono::year_month_day date = time.getDate();
  return (int64_t{static_cast<int>(date.year())} - 1970) * 12 +
         static_cast<unsigned>(date.month()) - 1;
}

/// Returns the start of a day, or of the month's last if it has no such day.
static Seconds getStartOfDay(int64_t monthsSince1970, chrono::day day) {
  if (std::abs(monthsSince1970) > 12 * kMostYears)
    return std::nullopt;
  chrono::year_month month =
      chrono::year(1970) / 1 + chrono::months(monthsSince1970);
  chrono::sys_days date = month / std::min(day, (month / chrono::last).day());
  return date.time_since_epoch().count() * kDay;
}

static int64_t roundDown(int64_t value, int64_t step, int64_t origin = 0) {
  return value - llvm::mod(value - origin, step);
}

static Data floorTimes(const Arguments &x) {
  constexpr auto kSkipped = TimeZone::Skipped::EndOfGap;
  Clock clock(x.call.result);
  int64_t amount = x.call.getInteger(0);
  if (int64_t months = llvm::StringSwitch<int64_t>(x.call.getText(1))
                           .Case("year", 12)
                           .Case("quarter", 3)
                           .Case("month", 1)
                           .Default(0))
    // Years count from the year 0, so that centuries start in 1900 and 2000.
    return mapClockTimes(x, [&, step = amount * months,
                             origin = months == 12 ? -1970 * 12
                                                   : 0](const ClockTime &time) {
      Seconds start = getStartOfDay(
          roundDown(getMonthsSince1970(time), step, origin), chrono::day(1));
      return start ? clock.store({*start}, kSkipped) : start;
    });

  int64_t unit = llvm::StringSwitch<int64_t>(x.call.getText(1))
                     .Case("week", 7 * kDay)
                     .Case("day", kDay)
                     .Case("hour", kHour)
                     .Case("minute", 60)
                     .Default(1);
  // 1970 began on a Thursday.
  return mapClockTimes(
      x, [&, step = amount * unit,
          origin = unit > kDay ? -3 * kDay : 0](const ClockTime &time) {
        int64_t start = roundDown(time.seconds, step, origin);
        if (start < -kMostSeconds)
          return Seconds();
        // An hour that the clocks repeat stays two hours.
        return unit >= kDay ? clock.store({start}, kSkipped)
                            : clock.storeInstant(start - time.offset, 0);
      });
}

static Data addMonthsToTimes(const Arguments &x) {
  Clock clock(x.call.result);
  return mapClockTimes(x, [&, months = x.call.getInteger(0)](ClockTime time) {
    Seconds start =
        getStartOfDay(getMonthsSince1970(time) + months, time.getDate().day());
    return start ? clock.store({*start + llvm::mod(time.seconds, kDay),
                                time.nanoseconds})
                 : start;
  });
}

static Data addDaysToTimes(const Arguments &x) {
  Clock clock(x.call.result);
  return mapClockTimes(x, [&](ClockTime time, int64_t row) {
    time.seconds +=
        std::clamp(x[1].getCount(row), -kMostSeconds, kMostSeconds) * kDay;
    if (std::abs(time.seconds) > kMostSeconds)
      return Seconds();
    // In an hour that the clocks repeat, the offset stays.
    Seconds moved =
        clock.storeInstant(time.seconds - time.offset, time.nanoseconds);
    std::optional<ClockTime> shown = moved ? clock.read(*moved) : std::nullopt;
    return shown && shown->offset == time.offset ? moved : clock.store(time);
  });
}

static Data keepClockTimes(const Arguments &x) {
  Clock clock(x.call.result);
  return mapClockTimes(
      x, [&](const ClockTime &time) { return clock.store(time); });
}

static Data makeDates(const Arguments &x) {
  return x.mapToValues<int32_t>([&](int64_t row) -> std::optional<int32_t> {
    int64_t year = x[0].getCount(row), month = x[1].getCount(row),
            day = x[2].getCount(row);
    if (std::abs(year) > kMostYears || month < 1 || month > 12 || day < 1 ||
        day > 31)
      return std::nullopt;
    auto date = chrono::year(static_cast<int>(year)) / static_cast<int>(month) /
                static_cast<int>(day);
    if (!date.ok())
      return std::nullopt;
    return chrono::sys_days(date).time_since_epoch().count();
  });
}

BoundFunction segfold::bindCalendarFunction(const FunctionCall &call) {
  return llvm::StringSwitch<Data (*)(const Arguments &)>(call.function->name)
      .Case("floor_time", floorTimes)
      .Case("add_months", addMonthsToTimes)
      .Case("add_days", addDaysToTimes)
      .Case("same_clock", keepClockTimes)
      .Case("make_date", makeDates)
      .Default(nullptr);
}
