// Recognizes dates and times as people and programs spell them.

#include "Support/Moments.h"

#include "Support/Advice.h"
#include "Support/Digits.h"

#include <chrono>

using namespace segfold;

using llvm::StringRef;

namespace {
/// A day, a month or a year.
struct Part {
  unsigned value = 0;
  /// Zero for a month's name.
  size_t digits = 0;
};
} // namespace

static std::optional<Part> takeNumber(StringRef &rest, size_t least,
                                      size_t most) {
  StringRef digits = takeDigits(rest);
  if (digits.size() < least || digits.size() > most)
    return std::nullopt;
  Part part{0, digits.size()};
  for (char digit : digits)
    part.value = part.value * 10 + (digit - '0');
  return part;
}

/// Takes one of `names`, or its first three letters or more. Counts from one.
static std::optional<Part> takeName(StringRef &rest,
                                    std::initializer_list<StringRef> names) {
  StringRef ahead = rest;
  StringRef word = takeWhile(ahead, [](char c) { return llvm::isAlpha(c); });
  if (word.size() >= 3)
    for (auto [index, name] : llvm::enumerate(names))
      if (name.starts_with_insensitive(word)) {
        rest = ahead;
        return Part{static_cast<unsigned>(index + 1)};
      }
  return std::nullopt;
}

static std::optional<Part> takePart(StringRef &rest) {
  if (rest.empty() || !llvm::isDigit(rest[0]))
    return takeName(rest, {"january", "february", "march", "april", "may",
                           "june", "july", "august", "september", "october",
                           "november", "december"});
  std::optional<Part> part = takeNumber(rest, 1, 8);
  for (StringRef suffix : {"st", "nd", "rd", "th"})
    rest.consume_front(suffix);
  return part;
}

static StringRef takeSeparator(StringRef &rest) {
  return takeWhile(rest, [](char c) {
    return c == '-' || c == '/' || c == '.' || c == ',' || c == ' ';
  });
}

static bool setDate(Moment &moment, unsigned year, unsigned month,
                    unsigned day) {
  namespace chrono = std::chrono;
  chrono::year_month_day date{chrono::year(static_cast<int>(year)),
                              chrono::month(month), chrono::day(day)};
  if (month > 12 || day > 31 || !date.ok())
    return false;
  moment.hasDate = true;
  moment.seconds =
      chrono::sys_seconds(chrono::sys_days(date)).time_since_epoch().count();
  return true;
}

static bool takeDate(StringRef &rest, const MomentSyntax &syntax,
                     Moment &moment) {
  StringRef order = syntax.dateOrder;
  if (takeName(rest, {"monday", "tuesday", "wednesday", "thursday", "friday",
                      "saturday", "sunday"}))
    takeSeparator(rest);
  std::optional<Part> a = takePart(rest);
  if (syntax.isLiteral && (!a || a->digits != 4))
    return false;
  if (a && a->digits == 8)
    return setDate(moment, a->value / 10000, a->value / 100 % 100,
                   a->value % 100);
  StringRef first = takeSeparator(rest);
  std::optional<Part> b = takePart(rest);
  StringRef second = takeSeparator(rest);
  std::optional<Part> c = takePart(rest);
  if (!a || !b || !c || !c->digits || b->digits > 2)
    return false;
  bool isNamed = !a->digits || !b->digits;
  if (isNamed ? !a->digits && !b->digits
              : first != second || first.size() != 1 || first == " " ||
                    first == ",")
    return false;
  // Versions such as 2024.1.5 and 1.2.10, and codes such as 10-11-12, are text.
  if (a->digits == 4)
    return c->digits <= 2 &&
           (isNamed || first != "." || b->digits + c->digits == 4) &&
           setDate(moment, a->value, b->value, c->value);
  bool isShort = c->digits == 2;
  if (a->digits > 2 || (!isShort && c->digits != 4) ||
      (isShort && !isNamed && first != "/" && order.empty()))
    return false;

  // Two digits are a year from 1969 to 2068, as in POSIX.
  unsigned year = c->value + (!isShort ? 0 : c->value < 69 ? 2000 : 1900);
  bool isDayFirst = isNamed          ? a->digits != 0
                    : !order.empty() ? order == "dmy"
                                     : b->value <= 12;
  if (order.empty() && (isShort || (!isNamed && a->value != b->value &&
                                    std::max(a->value, b->value) <= 12)))
    moment.doubt =
        advise("pass --date-order dmy if the day comes first, or --date-order "
               "mdy if the month does",
               "pass csv={'date_order': 'dmy'} if the day comes first, or "
               "csv={'date_order': 'mdy'} if the month does");
  if (!isDayFirst)
    std::swap(a, b);
  return setDate(moment, year, b->value, a->value);
}

static bool takeTime(StringRef &rest, const MomentSyntax &syntax,
                     Moment &moment) {
  size_t fewest = syntax.isLiteral ? 1 : 2;
  std::optional<Part> hour = takeNumber(rest, 1, 2), second = Part();
  if (!hour || !rest.consume_front(":"))
    return false;
  std::optional<Part> minute = takeNumber(rest, fewest, 2);
  if (rest.consume_front(":")) {
    second = takeNumber(rest, fewest, 2);
    if (rest.consume_front(".") || rest.consume_front(",")) {
      std::optional<Part> fraction = takeNumber(rest, 1, 9);
      if (!fraction)
        return false;
      moment.nanoseconds = fraction->value;
      for (size_t digit = fraction->digits; digit < 9; ++digit)
        moment.nanoseconds *= 10;
    }
  }
  if (!rest.consume_front(" "))
    rest.consume_front("\u202F");
  if (bool isLate = rest.consume_front_insensitive("pm");
      isLate || rest.consume_front_insensitive("am")) {
    if (hour->value > 12)
      return false;
    hour->value = hour->value % 12 + (isLate ? 12 : 0);
  }
  if (!minute || !second || hour->value > 23 || minute->value > 59 ||
      second->value > 59)
    return false;
  moment.hasTime = true;
  moment.seconds += hour->value * 3600 + minute->value * 60 + second->value;
  return true;
}

std::optional<int64_t> segfold::parseUtcOffset(StringRef text) {
  bool isWest = text.consume_front("-");
  if (!isWest && !text.consume_front("+"))
    return std::nullopt;
  std::optional<Part> hours = takeNumber(text, 2, 4), minutes = Part();
  if (!hours || hours->digits == 3)
    return std::nullopt;
  if (hours->digits == 4) {
    minutes->value = hours->value % 100;
    hours->value /= 100;
  } else if (text.consume_front(":")) {
    minutes = takeNumber(text, 2, 2);
  }
  if (!minutes || hours->value > 23 || minutes->value > 59 || !text.empty())
    return std::nullopt;
  return (hours->value * 3600 + minutes->value * 60) * int64_t{isWest ? -1 : 1};
}

static bool readZone(StringRef rest, Moment &moment) {
  rest = rest.ltrim(' ');
  moment.hasZone = !rest.empty();
  if (!rest.consume_front("Z") && !rest.consume_front("UTC"))
    rest.consume_front("GMT");
  std::optional<int64_t> offset = rest.empty() ? 0 : parseUtcOffset(rest);
  moment.offset = offset.value_or(0);
  moment.seconds -= moment.offset;
  return offset.has_value();
}

std::optional<Moment> segfold::scanMoment(StringRef field,
                                          const MomentSyntax &syntax) {
  Moment moment;
  if (StringRef rest = field; takeTime(rest, syntax, moment))
    return rest.empty() ? std::optional(moment) : std::nullopt;
  moment = {};
  if (!takeDate(field, syntax, moment))
    return std::nullopt;
  if (field.empty())
    return moment;
  if (!field.consume_front("T") || syntax.isLiteral)
    field = field.ltrim(", ");
  if (takeTime(field, syntax, moment) && readZone(field, moment))
    return moment;
  return std::nullopt;
}
