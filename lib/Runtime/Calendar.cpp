// Applies calendar functions, with Arrow's kernels where it has them.

#include "Runtime/Calendar.h"

#include "Store/ArrowErrors.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/api.h>
#include <arrow/compute/api.h>

#include <chrono>

using namespace segfold;

namespace compute = arrow::compute;
using arrow::Datum;

namespace {
class Calendar {
public:
  Calendar(const Supply &supply, arrow::MemoryPool *pool)
      : supply(supply), context(pool) {}

  Datum apply(const Datum &values);

private:
  Datum call(const std::string &function, const std::vector<Datum> &arguments,
             const compute::FunctionOptions *options = nullptr) {
    return check(compute::CallFunction(function, arguments, options, &context),
                 "cannot compute " + supply.description);
  }
  Datum cast(const Datum &values,
             const std::shared_ptr<arrow::DataType> &type) {
    return check(
        compute::Cast(values, compute::CastOptions::Unsafe(type), &context));
  }
  int64_t getUnitsPerDay(const arrow::DataType &type) const;
  void checkYears(const Datum &values);
  Datum floor(const Datum &local);
  Datum addMonths(const Datum &local);

  const Supply &supply;
  compute::ExecContext context;
};
} // namespace

int64_t Calendar::getUnitsPerDay(const arrow::DataType &type) const {
  const auto *stamp = dynamic_cast<const arrow::TimestampType *>(&type);
  constexpr std::array<int64_t, 4> perSecond = {1, 1'000, 1'000'000,
                                                1'000'000'000};
  return stamp ? 86'400 * perSecond[stamp->unit()] : 1;
}

/// The calendar counts years in 16 bits, and would wrap without a word.
void Calendar::checkYears(const Datum &values) {
  Range range = Values(values.array(), context.memory_pool()).getRange();
  constexpr __int128 kMostDays = 365 * 29'000;
  __int128 most = kMostDays * getUnitsPerDay(*values.type());
  if (!range.isEmpty() && (range.lo < -most || range.hi > most))
    fail(ErrorCode::Overflow,
         "cannot compute {0}: a value lies more than 29,000 years from 1970",
         supply.description);
}

Datum Calendar::floor(const Datum &local) {
  using enum compute::CalendarUnit;
  compute::RoundTemporalOptions options(
      supply.amount, llvm::StringSwitch<compute::CalendarUnit>(supply.unit)
                         .Case("year", YEAR)
                         .Case("quarter", QUARTER)
                         .Case("month", MONTH)
                         .Case("week", WEEK)
                         .Case("day", DAY)
                         .Case("hour", HOUR)
                         .Case("minute", MINUTE)
                         .Default(SECOND));
  return call("floor_temporal", {local}, &options);
}

Datum Calendar::addMonths(const Datum &local) {
  using namespace std::chrono;
  bool isDate = local.type()->id() == arrow::Type::DATE32;
  int64_t unitsPerDay = getUnitsPerDay(*local.type());
  arrow::Int64Array stored(
      cast(isDate ? cast(local, arrow::int32()) : local, arrow::int64())
          .array());
  arrow::Int64Builder moved(context.memory_pool());
  for (std::optional<int64_t> value : stored) {
    if (!value) {
      check(moved.AppendNull());
      continue;
    }
    sys_days before{days(llvm::divideFloorSigned(*value, unitsPerDay))};
    year_month_day after = year_month_day(before) + months(supply.amount);
    if (!after.ok())
      after = after.year() / after.month() / last;
    __int128 result =
        *value + __int128{(sys_days(after) - before).count()} * unitsPerDay;
    if (std::abs(supply.amount) > 12 * 1000 ||
        result != static_cast<int64_t>(result))
      fail(ErrorCode::Overflow, "a value of {0} does not fit its type",
           supply.description);
    check(moved.Append(static_cast<int64_t>(result)));
  }
  Datum result = check(moved.Finish());
  return cast(isDate ? cast(result, arrow::int32()) : result, local.type());
}

Datum Calendar::apply(const Datum &values) {
  if (!arrow::is_time(values.type()->id()))
    checkYears(values);
  if (supply.name == "extract") {
    bool lacksHours =
        values.type()->id() == arrow::Type::DATE32 && supply.unit == "hour";
    return call(supply.unit,
                {lacksHours
                     ? cast(values, arrow::timestamp(arrow::TimeUnit::SECOND))
                     : values});
  }

  const std::string &zone = supply.type.zone;
  Datum local = zone.empty() ? values : call("local_timestamp", {values});
  Datum moved = supply.name == "floor" ? floor(local) : addMonths(local);
  if (zone.empty())
    return moved;
  // An hour that the clocks repeat stays two hours.
  if (llvm::is_contained({"hour", "minute", "second"}, supply.unit))
    return call("subtract", {values, call("subtract", {local, moved})});
  compute::AssumeTimezoneOptions options(
      zone, compute::AssumeTimezoneOptions::AMBIGUOUS_LATEST,
      compute::AssumeTimezoneOptions::NONEXISTENT_LATEST);
  return call("assume_timezone", {moved}, &options);
}

Data segfold::applyCalendar(const Supply &calendar, const Data &values,
                            arrow::MemoryPool *pool) {
  return Calendar(calendar, pool).apply(values).array();
}
