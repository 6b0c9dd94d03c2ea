// Reads the text of intervals.

#include "SQL/Intervals.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace segfold;
using namespace segfold::sql;

using llvm::StringRef;

bool CalendarInterval::add(int64_t factor, const CalendarInterval &other) {
  auto addTo = [&](int64_t &part, int64_t unit, int64_t most) {
    __int128 sum = part + __int128{factor} * unit;
    part = static_cast<int64_t>(sum);
    return sum >= -most && sum <= most;
  };
  return addTo(months, other.months, 12'000) &&
         addTo(days, other.days, 366'000) &&
         addTo(microseconds, other.microseconds, 366'000 * kMicrosecondsPerDay);
}

static std::optional<CalendarInterval> getUnit(StringRef word) {
  word.consume_back("s");
  return llvm::StringSwitch<std::optional<CalendarInterval>>(word)
      .Case("year", CalendarInterval{12})
      .Case("quarter", CalendarInterval{3})
      .Case("month", CalendarInterval{1})
      .Case("week", CalendarInterval{0, 7})
      .Case("day", CalendarInterval{0, 1})
      .Case("hour", CalendarInterval{0, 0, 3'600'000'000})
      .Case("minute", CalendarInterval{0, 0, 60'000'000})
      .Case("second", CalendarInterval{0, 0, 1'000'000})
      .Case("millisecond", CalendarInterval{0, 0, 1'000})
      .Case("microsecond", CalendarInterval{0, 0, 1})
      .Default(std::nullopt);
}

bool sql::isIntervalUnit(StringRef word) { return getUnit(word).has_value(); }

std::optional<CalendarInterval> sql::parseInterval(StringRef text) {
  std::string lower = text.trim().lower();
  StringRef rest = lower;
  CalendarInterval total;
  do {
    int64_t amount = 0;
    if (rest.consumeInteger(10, amount))
      return std::nullopt;
    StringRef word = rest.ltrim().take_while(llvm::isAlpha);
    rest = rest.ltrim().drop_front(word.size()).ltrim();
    std::optional<CalendarInterval> unit =
        getUnit(llvm::StringSwitch<StringRef>(word)
                    .Cases("y", "yr", "yrs", "year")
                    .Cases("mon", "mons", "month")
                    .Case("w", "week")
                    .Case("d", "day")
                    .Cases("h", "hr", "hrs", "hour")
                    .Cases("m", "min", "mins", "minute")
                    .Cases("s", "sec", "secs", "second")
                    .Case("ms", "millisecond")
                    .Case("us", "microsecond")
                    .Default(word));
    if (!unit || !total.add(amount, *unit))
      return std::nullopt;
  } while (!rest.empty());
  return total;
}
