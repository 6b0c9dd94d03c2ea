// Reads the text of literals.

#include "SQL/Literals.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <chrono>

using namespace segfold;
using namespace segfold::sql;

using llvm::StringRef;

constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;

static std::optional<Interval> getUnit(StringRef word) {
  word.consume_back("s");
  return llvm::StringSwitch<std::optional<Interval>>(word)
      .Case("year", Interval{12})
      .Case("quarter", Interval{3})
      .Case("month", Interval{1})
      .Case("week", Interval{0, 7})
      .Case("day", Interval{0, 1})
      .Case("hour", Interval{0, 0, 3'600'000'000})
      .Case("minute", Interval{0, 0, 60'000'000})
      .Case("second", Interval{0, 0, 1'000'000})
      .Case("millisecond", Interval{0, 0, 1'000})
      .Case("microsecond", Interval{0, 0, 1})
      .Default(std::nullopt);
}

bool sql::isIntervalUnit(StringRef word) { return getUnit(word).has_value(); }

std::optional<Interval> sql::parseInterval(StringRef text) {
  std::string lower = text.trim().lower();
  StringRef rest = lower;
  Interval total;
  // Within these bounds no later sum or product leaves 64 bits.
  auto add = [](int64_t &part, int64_t amount, int64_t unit, int64_t most) {
    __int128 sum = part + __int128{amount} * unit;
    part = static_cast<int64_t>(sum);
    return sum >= -most && sum <= most;
  };
  do {
    int64_t amount = 0;
    if (rest.consumeInteger(10, amount))
      return std::nullopt;
    StringRef word = rest.ltrim().take_while(llvm::isAlpha);
    rest = rest.ltrim().drop_front(word.size()).ltrim();
    std::optional<Interval> unit =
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
    if (!unit || !add(total.months, amount, unit->months, 12'000) ||
        !add(total.days, amount, unit->days, 366'000) ||
        !add(total.microseconds, amount, unit->microseconds,
             366'000 * kMicrosecondsPerDay))
      return std::nullopt;
  } while (!rest.empty());
  return total;
}

/// Consumes a number of `least` to `most` digits.
static bool readDigits(StringRef &text, size_t least, size_t most,
                       unsigned &value) {
  StringRef digits = text.take_while(llvm::isDigit).take_front(most);
  text = text.drop_front(digits.size());
  return digits.size() >= least && !digits.getAsInteger(10, value);
}

static bool readOffset(StringRef text, Moment &moment) {
  if (text.empty())
    return true;
  moment.offset = 0;
  if (text == "Z" || text == "UTC")
    return true;
  bool isWest = text.consume_front("-");
  unsigned hours = 0, minutes = 0;
  if ((!isWest && !text.consume_front("+")) || !readDigits(text, 2, 2, hours))
    return false;
  if ((text.consume_front(":") || !text.empty()) &&
      !readDigits(text, 2, 2, minutes))
    return false;
  moment.offset = (hours * 60 + minutes) * int64_t{isWest ? -60 : 60};
  return text.empty() && hours < 24 && minutes < 60;
}

std::optional<Moment> sql::parseTime(StringRef text) {
  text = text.trim();
  unsigned hour = 0, minute = 0, second = 0, fraction = 0;
  if (!readDigits(text, 1, 2, hour) || !text.consume_front(":") ||
      !readDigits(text, 1, 2, minute))
    return std::nullopt;
  if (text.consume_front(":")) {
    if (!readDigits(text, 1, 2, second))
      return std::nullopt;
    if (text.consume_front(".")) {
      size_t before = text.size();
      if (!readDigits(text, 1, 9, fraction))
        return std::nullopt;
      for (size_t digits = before - text.size(); digits < 9; ++digits)
        fraction *= 10;
    }
  }
  Moment moment{((hour * 60 + minute) * 60 + second) * kNanosecondsPerSecond +
                fraction};
  if (hour > 23 || minute > 59 || second > 59 ||
      !readOffset(text.ltrim(), moment))
    return std::nullopt;
  return moment;
}

std::optional<Moment> sql::parseTimestamp(StringRef text) {
  using namespace std::chrono;
  text = text.trim();
  unsigned y = 0, m = 0, d = 0;
  if (!readDigits(text, 4, 4, y) || !text.consume_front("-") ||
      !readDigits(text, 1, 2, m) || !text.consume_front("-") ||
      !readDigits(text, 1, 2, d))
    return std::nullopt;
  year_month_day date{year(static_cast<int>(y)), month(m), day(d)};
  std::optional<Moment> moment;
  if (text.empty())
    moment = Moment();
  else if (text.consume_front(" ") || text.consume_front("T"))
    moment = parseTime(text);
  if (!date.ok() || !moment)
    return std::nullopt;
  moment->nanoseconds += __int128{sys_days(date).time_since_epoch().count()} *
                         kSecondsPerDay * kNanosecondsPerSecond;
  return moment;
}

std::optional<ColumnType> sql::parseType(StringRef name, StringRef parameters) {
  using enum ColumnType::Kind;
  std::string lower = name.lower();
  if (lower == "decimal" || lower == "numeric") {
    ColumnType type{Decimal, 0, 18, parameters.empty() ? 3U : 0U};
    auto [precision, scale] = parameters.split(", ");
    if ((!precision.empty() && precision.getAsInteger(10, type.precision)) ||
        (!scale.empty() && scale.getAsInteger(10, type.scale)) ||
        !type.precision || type.precision > 38 || type.scale > type.precision)
      return std::nullopt;
    return type;
  }
  if (!parameters.empty())
    return std::nullopt;
  return llvm::StringSwitch<std::optional<ColumnType>>(lower)
      .Cases("boolean", "bool", ColumnType{Bool})
      .Cases("tinyint", "int1", ColumnType{Int, 8})
      .Cases("smallint", "int2", "int16", ColumnType{Int, 16})
      .Cases("integer", "int", "int4", "int32", ColumnType{Int, 32})
      .Cases("bigint", "int8", "int64", "long", ColumnType{Int, 64})
      .Cases("hugeint", "int128", ColumnType{Int, 128})
      .Cases("utinyint", "uint8", ColumnType{UInt, 8})
      .Cases("usmallint", "uint16", ColumnType{UInt, 16})
      .Cases("uinteger", "uint32", ColumnType{UInt, 32})
      .Cases("ubigint", "uint64", ColumnType{UInt, 64})
      .Cases("float", "real", "float4", ColumnType{Float, 32})
      .Cases("double", "float8", ColumnType{Float, 64})
      .Case("date", ColumnType{Date})
      .Case("time", ColumnType{Time, 0, 0, 6})
      .Cases("timestamp", "datetime", ColumnType{Timestamp, 0, 0, 6})
      .Case("timestamptz", ColumnType{Timestamp, 0, 0, 6, "UTC"})
      .Default(std::nullopt);
}
