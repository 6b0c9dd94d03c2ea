// Reads dates and times as their zone's clocks show them, in whole seconds,
// which cannot wrap.

#ifndef SEGFOLD_FUNCTIONS_CLOCK_H
#define SEGFOLD_FUNCTIONS_CLOCK_H

#include "Functions/Arguments.h"
#include "Functions/TimeZone.h"
#include "llvm/Support/MathExtras.h"

#include <chrono>

namespace segfold {

constexpr int64_t kHour = 3600, kDay = 24 * kHour;
constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;
/// `std::chrono` counts years in 16 bits. The infinite dates and timestamps of
/// DuckDB and PostgreSQL lie beyond this too.
constexpr int64_t kMostYears = 29'000, kMostSeconds = kMostYears * 365 * kDay;

/// A date, a time of day or a timestamp on the clocks.
struct ClockTime {
  std::chrono::sys_days getDay() const {
    return std::chrono::sys_days(
        std::chrono::days(llvm::divideFloorSigned(seconds, kDay)));
  }
  std::chrono::year_month_day getDate() const { return getDay(); }
  int64_t getYear() const { return static_cast<int>(getDate().year()); }
  int64_t getMonth() const { return static_cast<unsigned>(getDate().month()); }
  int64_t getDayOfMonth() const {
    return static_cast<unsigned>(getDate().day());
  }
  int64_t getDayOfYear() const {
    return (getDay() - std::chrono::sys_days(getDate().year() / 1 / 1))
               .count() +
           1;
  }
  /// From 0 for Sunday.
  int64_t getWeekday() const {
    return std::chrono::weekday(getDay()).c_encoding();
  }
  /// From 1 for Monday.
  int64_t getIsoWeekday() const { return (getWeekday() + 6) % 7 + 1; }
  /// An ISO week belongs to the year of its Thursday.
  ClockTime getThursday() const {
    return {seconds + (4 - getIsoWeekday()) * kDay};
  }
  int64_t getIsoWeek() const { return (getThursday().getDayOfYear() + 6) / 7; }
  int64_t getHour() const { return llvm::mod(seconds, kDay) / kHour; }
  int64_t getMinute() const { return llvm::mod(seconds, kHour) / 60; }
  int64_t getSecond() const { return llvm::mod(seconds, 60); }

  std::string_view getDayName() const {
    constexpr std::array<std::string_view, 7> kNames = {
        "Sunday",   "Monday", "Tuesday", "Wednesday",
        "Thursday", "Friday", "Saturday"};
    return kNames[getWeekday()];
  }
  std::string_view getMonthName() const {
    constexpr std::array<std::string_view, 12> kNames = {
        "January", "February", "March",     "April",   "May",      "June",
        "July",    "August",   "September", "October", "November", "December"};
    return kNames[getMonth() - 1];
  }

  /// Since 1970.
  int64_t seconds;
  int64_t nanoseconds = 0;
  /// The seconds east of UTC.
  int64_t offset = 0;
};

/// Converts between a type's stored values and its clocks. It serves one
/// thread.
class Clock {
public:
  explicit Clock(const ColumnType &type)
      : zone(type.zone), kind(type.kind), scale(type.scale) {}

  /// Returns nothing beyond `kMostYears`.
  std::optional<ClockTime> read(int64_t stored) const {
    auto split = [&](int64_t perSecond) {
      return ClockTime{llvm::divideFloorSigned(stored, perSecond),
                       llvm::mod(stored, perSecond) *
                           (kNanosecondsPerSecond / perSecond)};
    };
    // Constant divisors spare the division.
    ClockTime time = kind == ColumnType::Kind::Date ? ClockTime{stored * kDay}
                     : scale == 9                   ? split(1'000'000'000)
                     : scale == 6                   ? split(1'000'000)
                     : scale == 3                   ? split(1'000)
                                                    : split(1);
    if (time.seconds < -kMostSeconds || time.seconds > kMostSeconds)
      return std::nullopt;
    time.offset = zone.getOffset(time.seconds);
    time.seconds += time.offset;
    return time;
  }

  /// Stores a time in UTC, rounded down. Returns nothing if it does not fit.
  std::optional<int64_t> storeInstant(int64_t seconds,
                                      int64_t nanoseconds) const {
    constexpr std::array<int64_t, 4> kTicks = {1, 1'000, 1'000'000,
                                               1'000'000'000};
    if (kind == ColumnType::Kind::Date)
      return llvm::divideFloorSigned(seconds, kDay);
    if (kind == ColumnType::Kind::Time)
      seconds = llvm::mod(seconds, kDay);
    __int128 ticks = __int128{seconds} * kTicks[scale / 3] +
                     nanoseconds * kTicks[scale / 3] / kNanosecondsPerSecond;
    if (ticks != static_cast<int64_t>(ticks))
      return std::nullopt;
    return ticks;
  }

  /// As that, for the time at which the clocks show this.
  std::optional<int64_t>
  store(const ClockTime &time,
        TimeZone::Skipped skipped = TimeZone::Skipped::OffsetBeforeGap) const {
    return storeInstant(zone.getInstant(time.seconds, skipped),
                        time.nanoseconds);
  }

private:
  TimeZone zone;
  ColumnType::Kind kind;
  unsigned scale;
};

/// Applies a function from the first operand's `ClockTime`, and its row if the
/// function takes that, to a stored integer, or to nothing if that overflows.
template <typename Function>
Data mapClockTimes(const Arguments &x, Function function) {
  Clock clock(x[0].type);
  const Values::Lane &lane = x[0].values.getLane();
  PooledArray<int64_t> stored(x.rows, x.pool);
  visitIntegers(lane, [&](auto integers) {
    for (int64_t row = 0; row < x.rows; ++row)
      stored[row] = integers[row];
  });
  auto compute = [&](int64_t row) -> std::optional<int64_t> {
    std::optional<ClockTime> time = clock.read(stored[row]);
    if (!time)
      return std::nullopt;
    if constexpr (std::invocable<Function, ClockTime>)
      return function(*time);
    else
      return function(*time, row);
  };
  return x.call.result.getStorage().bits == 64
             ? x.mapToValues<int64_t>(compute)
             : x.mapToValues<int32_t>(compute);
}

/// Applies a function that takes such a time and a `TextWriter`.
template <typename Function>
Data spellClockTimes(const Arguments &x, Function function) {
  Clock clock(x[0].type);
  return x.mapToTexts([&](int64_t row, TextWriter &out) {
    std::optional<ClockTime> time =
        clock.read(static_cast<int64_t>(x[0].getStored(row)));
    if (time)
      function(*time, out);
    return time.has_value();
  });
}

/// Writes a number with zeros before it, up to `width` digits.
void writeNumber(int64_t number, int width, TextWriter &out);
/// Writes `+01`, or `+05:30`.
void writeOffset(int64_t seconds, TextWriter &out);

} // namespace segfold

#endif // SEGFOLD_FUNCTIONS_CLOCK_H
