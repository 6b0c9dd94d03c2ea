// Applies calendar functions, in whole seconds, which cannot wrap.

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Columns/Visit.h"
#include "Functions/Functions.h"
#include "Functions/TimeZone.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/api.h>

#include <chrono>

using namespace segfold;

namespace chrono = std::chrono;
using llvm::divideFloorSigned;

constexpr int64_t kHour = 3600, kDay = 24 * kHour;
/// `std::chrono` counts years in 16 bits. The infinite dates and timestamps of
/// DuckDB and PostgreSQL lie beyond this too.
constexpr int64_t kMostYears = 29'000, kMostSeconds = kMostYears * 365 * kDay;
/// Stands for a result beyond that.
constexpr int64_t kOverflow = INT64_MIN;

static chrono::year_month_day getDate(int64_t seconds) {
  return chrono::sys_days(chrono::days(divideFloorSigned(seconds, kDay)));
}

static int64_t getMonthsSince1970(chrono::year_month_day date) {
  return (int64_t{static_cast<int>(date.year())} - 1970) * 12 +
         static_cast<unsigned>(date.month()) - 1;
}

/// Returns the start of a day, or of the month's last if it has no such day.
static int64_t getStartOfDay(int64_t monthsSince1970, chrono::day day) {
  if (std::abs(monthsSince1970) > 12 * kMostYears)
    return kOverflow;
  chrono::year_month month =
      chrono::year(1970) / 1 + chrono::months(monthsSince1970);
  chrono::sys_days date = month / std::min(day, (month / chrono::last).day());
  return date.time_since_epoch().count() * kDay;
}

static int64_t roundDown(int64_t value, int64_t step, int64_t origin = 0) {
  return value - llvm::mod(value - origin, step);
}

namespace {
class Calendar {
public:
  Calendar(const FunctionCall &call, const Values &values,
           arrow::MemoryPool *pool)
      : call(call), values(values), type(*getColumnType(*values.data->type)),
        zone(type.zone), pool(pool) {}

  Data extract() const;
  Data floor() const;
  Data addMonths() const;

private:
  /// A move keeps the fraction of a second, and its place within a gap.
  enum class Change { Round, Move };

  /// `function` takes and gives seconds, or gives `kOverflow`. `finish` then
  /// takes that and the input's ticks within its second, and gives the result.
  template <typename Function, typename Finish>
  Data map(Function function, Finish finish) const;
  /// As `map`, for a result of the input's type.
  template <typename Function>
  Data mapInstants(Function function, Change change) const;
  /// As `mapInstants`, for a function of the zone's clocks.
  template <typename Function>
  Data mapLocalTimes(Function function, Change change) const;

  bool isDate() const { return type.kind == ColumnType::Kind::Date; }
  int64_t getLocal(int64_t instant) const {
    return instant + zone.getOffset(instant);
  }

  const FunctionCall &call;
  const Values &values;
  ColumnType type;
  TimeZone zone;
  arrow::MemoryPool *pool;
};
} // namespace

/// Returns whole seconds, and the ticks that remain.
static std::pair<int64_t, int64_t> splitTicks(int64_t ticks, unsigned scale) {
  auto split = [&](int64_t perSecond) {
    return std::pair(divideFloorSigned(ticks, perSecond),
                     llvm::mod(ticks, perSecond));
  };
  // Constant divisors spare the division.
  return scale == 9   ? split(1'000'000'000)
         : scale == 6 ? split(1'000'000)
         : scale == 3 ? split(1'000)
                      : split(1);
}

template <typename Function, typename Finish>
Data Calendar::map(Function function, Finish finish) const {
  const Values::Lane &lane = values.getLane();
  int64_t length = values.getLength(), nulls = 0;
  bool isWide = call.result.getStorage().bits == 64;
  BufferPtr results = allocateBytes(length * (isWide ? 8 : 4), pool);
  BufferPtr validity = allocateBits(length, pool);
  auto compute = [&](int64_t ticks) -> std::optional<int64_t> {
    auto [seconds, fraction] =
        splitTicks(isDate() ? ticks * kDay : ticks, type.scale);
    if (seconds < -kMostSeconds || seconds > kMostSeconds)
      return std::nullopt;
    int64_t result = function(seconds);
    return result == kOverflow ? std::nullopt : finish(result, fraction);
  };
  visitIntegers(lane, [&](auto ticks) {
    for (int64_t row = 0; row < length; ++row) {
      std::optional<int64_t> result =
          isSet(lane.validity, row) ? compute(ticks[row]) : std::nullopt;
      if (result)
        arrow::bit_util::SetBit(validity->mutable_data(), row);
      nulls += !result;
      if (isWide)
        results->mutable_data_as<int64_t>()[row] = result.value_or(0);
      else
        results->mutable_data_as<int32_t>()[row] = result.value_or(0);
    }
  });
  return arrow::ArrayData::Make(getArrowType(call.result), length,
                                {validity, results}, nulls);
}

template <typename Function>
Data Calendar::mapInstants(Function function, Change change) const {
  constexpr std::array<int64_t, 4> kTicks = {1, 1'000, 1'000'000,
                                             1'000'000'000};
  auto finish = [&](int64_t seconds,
                    int64_t fraction) -> std::optional<int64_t> {
    __int128 ticks = isDate() ? divideFloorSigned(seconds, kDay)
                              : __int128{seconds} * kTicks[type.scale / 3] +
                                    (change == Change::Move ? fraction : 0);
    if (ticks != static_cast<int64_t>(ticks))
      return std::nullopt;
    return ticks;
  };
  return map(function, finish);
}

template <typename Function>
Data Calendar::mapLocalTimes(Function function, Change change) const {
  auto skipped = change == Change::Move ? TimeZone::Skipped::OffsetBeforeGap
                                        : TimeZone::Skipped::EndOfGap;
  return mapInstants(
      [&](int64_t instant) {
        int64_t local = function(getLocal(instant));
        return local == kOverflow ? local : zone.getInstant(local, skipped);
      },
      change);
}

Data Calendar::extract() const {
  llvm::StringRef part = call.function->name;
  auto mapParts = [&](auto getPart) {
    return map([&](int64_t instant) { return getPart(getLocal(instant)); },
               [](int64_t part, int64_t) { return std::optional(part); });
  };
  if (part == "hour")
    return mapParts(
        [](int64_t local) { return llvm::mod(local, kDay) / kHour; });
  return mapParts([isYear = part == "year",
                   isMonth = part == "month"](int64_t local) -> int64_t {
    chrono::year_month_day date = getDate(local);
    if (isYear)
      return static_cast<int>(date.year());
    return isMonth ? static_cast<unsigned>(date.month())
                   : static_cast<unsigned>(date.day());
  });
}

Data Calendar::floor() const {
  int64_t amount = call.getInteger(0);
  if (int64_t months = llvm::StringSwitch<int64_t>(call.getText(1))
                           .Case("year", 12)
                           .Case("quarter", 3)
                           .Case("month", 1)
                           .Default(0))
    // Years count from the year 0, so that centuries start in 1900 and 2000.
    return mapLocalTimes(
        [step = amount * months,
         origin = months == 12 ? -1970 * 12 : 0](int64_t local) {
          return getStartOfDay(
              roundDown(getMonthsSince1970(getDate(local)), step, origin),
              chrono::day(1));
        },
        Change::Round);

  int64_t unit = llvm::StringSwitch<int64_t>(call.getText(1))
                     .Case("week", 7 * kDay)
                     .Case("day", kDay)
                     .Case("hour", kHour)
                     .Case("minute", 60)
                     .Default(1);
  // 1970 began on a Thursday.
  auto round = [step = amount * unit,
                origin = unit > kDay ? -3 * kDay : 0](int64_t local) {
    int64_t start = roundDown(local, step, origin);
    return start < -kMostSeconds ? kOverflow : start;
  };
  if (unit >= kDay)
    return mapLocalTimes(round, Change::Round);
  // An hour that the clocks repeat stays two hours.
  return mapInstants(
      [&](int64_t instant) {
        int64_t offset = zone.getOffset(instant);
        int64_t start = round(instant + offset);
        return start == kOverflow ? start : start - offset;
      },
      Change::Round);
}

Data Calendar::addMonths() const {
  return mapLocalTimes(
      [months = call.getInteger(0)](int64_t local) {
        chrono::year_month_day date = getDate(local);
        int64_t start =
            getStartOfDay(getMonthsSince1970(date) + months, date.day());
        return start == kOverflow ? start : start + llvm::mod(local, kDay);
      },
      Change::Move);
}

BoundFunction segfold::bindCalendarFunction(const FunctionCall &call,
                                            arrow::MemoryPool *pool) {
  auto method =
      llvm::StringSwitch<Data (Calendar::*)() const>(call.function->name)
          .Cases("year", "month", "day", "hour", &Calendar::extract)
          .Case("floor_time", &Calendar::floor)
          .Case("add_months", &Calendar::addMonths)
          .Default(nullptr);
  if (!method)
    return nullptr;
  return [&call, method, pool](const Values &values) {
    return (Calendar(call, values, pool).*method)();
  };
}
