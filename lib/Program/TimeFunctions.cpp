// The functions of dates and times, in the table of scalar functions.

#include "Program/FunctionTable.h"

using namespace segfold;

using llvm::StringLiteral;

std::vector<ScalarFunction> segfold::listTimeFunctions() {
  using enum TypeClass;
  constexpr NullRule kOverflows = NullRule::AlsoOverflow;
  auto part = [](StringLiteral name, StringLiteral sqlNames,
                 StringLiteral grain, StringLiteral doc,
                 TypeClass operand = Calendar,
                 const ColumnType &result = kInt64) -> ScalarFunction {
    return {.name = name,
            .sqlNames = sqlNames,
            .usage = "t",
            .doc = doc,
            .operands = {operand},
            .result = result,
            .nulls = kOverflows,
            .grain = grain};
  };
  auto inSql = [](StringLiteral name, StringLiteral sqlNames,
                  StringLiteral usage, StringLiteral doc) -> ScalarFunction {
    return {.name = name, .sqlNames = sqlNames, .usage = usage, .doc = doc};
  };
  return {
      part("millennium", "millennium", "year", "3 from the year 2001"),
      part("century", "century", "year", "21 from the year 2001"),
      part("decade", "decade", "year", "the year without its last digit"),
      part("year", "year", "year", "the year"),
      part("quarter", "quarter", "quarter", "from 1 to 4"),
      part("month", "month", "month", "from 1 to 12"),
      part("day", "day dayofmonth", "day", "the day of the month"),
      part("dayofyear", "dayofyear", "day", "from 1 to 366"),
      part("dayofweek", "dayofweek weekday", "day", "from 0 for Sunday to 6"),
      part("isodow", "isodow", "day", "from 1 for Monday to 7"),
      part("week", "week weekofyear", "week", "the ISO week, from 1 to 53"),
      part("isoyear", "isoyear", "week", "the year of that week"),
      part("yearweek", "yearweek", "week", "that year and week, as in 202453"),
      part("hour", "hour", "hour", "from 0 to 23", Temporal),
      part("minute", "minute", "minute", "from 0 to 59", Temporal),
      part("second", "second", "second", "from 0 to 59", Temporal),
      part("millisecond", "millisecond", "", "those since the minute began",
           Temporal),
      part("microsecond", "microsecond", "", "those since the minute began",
           Temporal),
      part("dayname", "dayname", "day", "such as Monday", Calendar, kText),
      part("monthname", "monthname", "month", "such as March", Calendar, kText),
      part("last_day", "last_day", "month", "the last day of its month",
           Calendar, kDate),
      inSql("epoch", "epoch", "t",
            "the seconds since 1970, or of a time or a duration, as a float"),
      inSql("epoch_ms", "epoch_ms", "t",
            "those in milliseconds; of an integer, the timestamp"),
      inSql("epoch_us", "epoch_us", "t", "those in microseconds"),
      inSql("epoch_ns", "epoch_ns", "t", "those in nanoseconds"),
      inSql("date_part", "date_part datepart extract", "part, t",
            "any part up to `microsecond` above, or `epoch`, `dow` or `doy`"),
      inSql("date_trunc", "date_trunc datetrunc", "unit, t",
            "rounded down to a unit from `millennium` to `microsecond`"),
      inSql("time_bucket", "time_bucket", "interval, t",
            "rounded down to a multiple of the interval"),
      inSql("date_diff", "date_diff datediff", "unit, start, end",
            "how many starts of such a unit follow `start`, up to `end`; weeks "
            "are whole ones between their dates"),
      inSql("date", "date", "t", "`t::DATE`"),
      inSql("date_add", "date_add", "t, interval", "`t + interval`"),
      {.name = "make_date",
       .sqlNames = "make_date",
       .usage = "year, month, day",
       .doc = "that date",
       .operands = {Integer, Integer, Integer},
       .result = kDate,
       .nulls = kOverflows,
       .failure = "a year, month and day are no date"},
      inSql("to_timestamp", "to_timestamp", "seconds",
            "the instant so long after 1970 began, in UTC"),
      {.name = "strftime",
       .sqlNames = "strftime",
       .usage = "t, format",
       .doc = "as text, in a format such as `%Y-%m-%d`",
       .operands = {Calendar},
       .literals = {LiteralKind::Text},
       .result = kText,
       .nulls = kOverflows},
      inSql("timezone", "timezone", "zone, t", "`t AT TIME ZONE zone`"),
      inSql("now", "now current_timestamp", "",
            "the instant at which the plan is made, in UTC"),
      inSql("today", "today current_date", "", "the date of that, in UTC"),
      {.name = "floor_time",
       .doc = "rounded down to so many units, counted from 1970, or for years "
              "from the year 0; weeks start on Monday",
       .operands = {Calendar},
       .literals = {LiteralKind::Positive, LiteralKind::CalendarUnit},
       .nulls = kOverflows},
      {.name = "add_months",
       .doc = "moved by so many months, and stopped at the month's last day",
       .operands = {Calendar},
       .literals = {LiteralKind::Integer},
       .nulls = kOverflows},
      {.name = "add_days",
       .doc = "moved by so many days on its zone's clocks",
       .operands = {Calendar, Integer},
       .nulls = kOverflows},
      {.name = "same_clock",
       .doc =
           "the value at which the clocks of the result's zone show the same",
       .operands = {Calendar},
       .statedResult = Temporal,
       .nulls = kOverflows},
  };
}
