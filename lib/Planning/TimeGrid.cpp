// Tells when the bucket in which a time lies decides its bucket of another
// kind.

#include "Planning/TimeGrid.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>

using namespace segfold;

constexpr Nanoseconds kMinute = 60 * kSecond, kHour = 60 * kMinute;

TimeGrid TimeGrid::ofUnits(int64_t amount, llvm::StringRef unit,
                           std::string zone) {
  // Years count from the year 0, and weeks from a Monday.
  TimeGrid grid = llvm::StringSwitch<TimeGrid>(unit)
                      .Case("year", {Kind::Months, 12, Nanoseconds{-1970} * 12})
                      .Case("quarter", {Kind::Months, 3})
                      .Case("month", {Kind::Months, 1})
                      .Case("week", every(7 * kWholeDay, -3 * kWholeDay))
                      .Case("day", every(kWholeDay))
                      .Case("hour", every(kHour))
                      .Case("minute", every(kMinute))
                      .Default(every(kSecond));
  grid.step *= amount;
  grid.zone = std::move(zone);
  return grid;
}

bool TimeGrid::hasWholeDays() const {
  return kind == Kind::Months ||
         (step % kWholeDay == 0 && origin % kWholeDay == 0);
}

std::optional<TimeGrid> TimeGrid::beforeAdding(Nanoseconds amount) const {
  if (!amount)
    return *this;
  if (!zone.empty())
    return std::nullopt;
  TimeGrid moved = kind == TimeGrid::Kind::Months ? every(kWholeDay) : *this;
  moved.origin -= amount;
  return moved;
}

std::string TimeGrid::str() const {
  constexpr std::array<std::pair<Nanoseconds, const char *>, 6> kUnits = {
      {{kWholeDay, "day"},
       {kHour, "hour"},
       {kMinute, "minute"},
       {kSecond, "second"},
       {1'000, "microsecond"},
       {1, "nanosecond"}}};
  auto [length, unit] = kind == TimeGrid::Kind::Months
                            ? std::pair(Nanoseconds{1}, "month")
                            : *llvm::find_if(kUnits, [&](auto own) {
                                return step % own.first == 0;
                              });
  auto count = static_cast<int64_t>(step / length);
  return llvm::formatv("{0} {1}{2}", count, unit, count == 1 ? "" : "s");
}

static bool hasEdge(const TimeGrid &grid, Nanoseconds time) {
  if (grid.kind == TimeGrid::Kind::Fixed)
    return (time - grid.origin) % grid.step == 0;
  // The calendar counts years in 16 bits.
  Nanoseconds days = time / kWholeDay;
  if (time % kWholeDay || days < -10'000'000 || days > 10'000'000)
    return false;
  std::chrono::year_month_day date(
      std::chrono::sys_days(std::chrono::days(static_cast<int64_t>(days))));
  Nanoseconds month = Nanoseconds{static_cast<int>(date.year()) - 1970} * 12 +
                      static_cast<unsigned>(date.month()) - 1;
  return date.day() == std::chrono::day(1) &&
         (month - grid.origin) % grid.step == 0;
}

/// Ignores their zones.
static bool hasAllEdges(const TimeGrid &fine, const TimeGrid &coarse) {
  if (coarse.kind == TimeGrid::Kind::OneEdge)
    return hasEdge(fine, coarse.origin);
  if (fine.kind == coarse.kind)
    return coarse.step % fine.step == 0 &&
           (coarse.origin - fine.origin) % fine.step == 0;
  return fine.kind == TimeGrid::Kind::Fixed &&
         hasAllEdges(fine, TimeGrid::every(kWholeDay));
}

bool segfold::refines(const TimeGrid &fine, const TimeGrid &coarse) {
  if (coarse.kind == TimeGrid::Kind::NoEdge)
    return true;
  // Clocks change by whole seconds, and at whole seconds. They may do so within
  // an hour, but a day of a zone is that of its clocks.
  bool isSafe =
      fine.zone.empty()
          ? coarse.zone.empty() || hasAllEdges(fine, TimeGrid::every(kSecond))
          : fine.zone == coarse.zone && fine.hasWholeDays();
  return isSafe && hasAllEdges(fine, coarse);
}

std::optional<llvm::SmallVector<std::string, 2>>
segfold::refinesIfAligned(const TimeGrid &fine, const TimeGrid &coarse,
                          const FindOffset &findOffset) {
  llvm::SmallVector<std::string, 2> zones;
  if (refines(fine, coarse))
    return zones;
  bool isShort = fine.kind == TimeGrid::Kind::Fixed && fine.step < kWholeDay;
  if (isShort && !fine.zone.empty())
    zones.push_back(fine.zone);

  if (coarse.kind == TimeGrid::Kind::OneEdge && coarse.zone.empty()) {
    if (fine.zone.empty() || coarse.origin % kSecond)
      return std::nullopt;
    auto instant = static_cast<int64_t>(coarse.origin / kSecond);
    int64_t offset = findOffset(fine.zone, instant);
    // Clocks that have just gone back may have shown this day before.
    constexpr int64_t kLongestChange = int64_t{3} * 3600;
    if ((!isShort &&
         findOffset(fine.zone, instant - kLongestChange) > offset) ||
        !hasEdge(fine, coarse.origin + offset * kSecond))
      return std::nullopt;
    return zones;
  }
  if (!isShort || !hasAllEdges(fine, coarse))
    return std::nullopt;
  if (coarse.zone != fine.zone)
    zones.push_back(coarse.zone);
  return zones;
}
