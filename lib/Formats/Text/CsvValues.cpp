// Recognizes numbers, dates and times as people and programs spell them.

#include "Formats/Text/CsvValues.h"

#include "llvm/ADT/StringExtras.h"

#include <chrono>

using namespace segfold;

using llvm::StringRef;

template <typename Predicate>
static StringRef takeWhile(StringRef &rest, Predicate matches) {
  StringRef taken =
      rest.take_front(llvm::find_if_not(rest, matches) - rest.begin());
  rest = rest.drop_front(taken.size());
  return taken;
}

static StringRef takeDigits(StringRef &rest) {
  return takeWhile(rest, [](char c) { return llvm::isDigit(c); });
}

//===----------------------------------------------------------------------===//
// Numbers
//===----------------------------------------------------------------------===//

/// Takes the groups of three in 1,234,567 or 1 234 567, after the first digits.
static bool takeGroups(StringRef &rest, char point,
                       llvm::SmallVectorImpl<char> &digits) {
  for (StringRef mark :
       {point == '.' ? "," : ".", " ", "\u00A0", "\u202F", "'", "\u2019"}) {
    size_t before = digits.size();
    for (StringRef ahead = rest; ahead.consume_front(mark); rest = ahead) {
      StringRef group = takeDigits(ahead);
      if (group.size() != 3)
        break;
      llvm::append_range(digits, group);
    }
    if (digits.size() > before)
      return true;
  }
  return false;
}

static std::optional<CsvNumber> scanWith(char point, StringRef rest,
                                         bool expectsGroups,
                                         llvm::SmallVectorImpl<char> &plain) {
  plain.clear();
  if (rest.consume_front("-") || rest.consume_front("\u2212"))
    plain.push_back('-');
  else
    rest.consume_front("+");
  CsvNumber number;
  StringRef whole = takeDigits(rest), fraction;
  llvm::append_range(plain, whole);
  number.hasLeadingZero = whole.size() > 1 && whole[0] == '0';
  bool isGrouped = !whole.empty() && whole.size() <= 3 && whole[0] != '0' &&
                   !rest.empty() && rest[0] != point &&
                   takeGroups(rest, point, plain);
  if (rest.consume_front(StringRef(&point, 1))) {
    fraction = takeDigits(rest);
    plain.push_back('.');
    llvm::append_range(plain, fraction);
    number.isWhole = false;
  }
  if (whole.empty() && fraction.empty()) {
    if (!number.isWhole ||
        !(rest.equals_insensitive("nan") || rest.equals_insensitive("inf") ||
          rest.equals_insensitive("infinity")))
      return std::nullopt;
    llvm::append_range(plain, std::exchange(rest, ""));
    number.isWhole = false;
  } else if (StringRef exponent = rest; rest.consume_front_insensitive("e")) {
    if (!rest.consume_front("-"))
      rest.consume_front("+");
    if (takeDigits(rest).empty())
      return std::nullopt;
    llvm::append_range(plain, exponent);
    number.isWhole = false;
  }
  if (!rest.empty())
    return std::nullopt;
  if (isGrouped && number.isWhole && !expectsGroups)
    number.doubt = "pass --thousands if its digits are grouped";
  number.plain = {plain.data(), plain.size()};
  return number;
}

std::optional<CsvNumber>
segfold::scanNumber(StringRef field, const CsvOptions &options,
                    llvm::SmallVectorImpl<char> &scratch) {
  if (StringRef rest = field; !takeDigits(rest).empty() && rest.empty())
    return CsvNumber{field, true, field.size() > 1 && field[0] == '0'};

  char point = options.decimalComma ? ',' : '.';
  char other = options.decimalComma ? '.' : ',';
  std::optional<CsvNumber> number =
      scanWith(point, field, options.thousands, scratch);
  if ((number && !number->doubt) || !field.contains(other))
    return number;
  llvm::SmallString<32> unused;
  std::optional<CsvNumber> otherwise = scanWith(other, field, true, unused);
  if (!otherwise)
    return number;
  const char *doubt = "a point is not expected with --decimal-comma; drop that";
  if (number)
    doubt = options.decimalComma
                ? "pass --thousands if the point groups digits"
                : "pass --decimal-comma if the comma starts a fraction, or "
                  "--thousands if it groups digits";
  else if (!options.decimalComma)
    doubt = "pass --decimal-comma if the comma starts a fraction";
  return CsvNumber{"", false, otherwise->hasLeadingZero, doubt};
}

//===----------------------------------------------------------------------===//
// Dates and times
//===----------------------------------------------------------------------===//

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

static bool setDate(CsvMoment &moment, unsigned year, unsigned month,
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

static bool takeDate(StringRef &rest, StringRef order, CsvMoment &moment) {
  if (takeName(rest, {"monday", "tuesday", "wednesday", "thursday", "friday",
                      "saturday", "sunday"}))
    takeSeparator(rest);
  std::optional<Part> a = takePart(rest);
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
    moment.doubt = "pass --date-order dmy if the day comes first, or "
                   "--date-order mdy if the month does";
  if (!isDayFirst)
    std::swap(a, b);
  return setDate(moment, year, b->value, a->value);
}

static bool takeTime(StringRef &rest, CsvMoment &moment) {
  std::optional<Part> hour = takeNumber(rest, 1, 2), second = Part();
  if (!hour || !rest.consume_front(":"))
    return false;
  std::optional<Part> minute = takeNumber(rest, 2, 2);
  if (rest.consume_front(":")) {
    second = takeNumber(rest, 2, 2);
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

static bool takeZone(StringRef &rest, CsvMoment &moment) {
  rest = rest.ltrim(' ');
  moment.hasZone = rest.consume_front("Z") || rest.consume_front("UTC") ||
                   rest.consume_front("GMT");
  bool isWest = rest.consume_front("-");
  if (!isWest && !rest.consume_front("+"))
    return true;
  std::optional<Part> hours = takeNumber(rest, 2, 4), minutes = Part();
  if (!hours || hours->digits == 3)
    return false;
  if (hours->digits == 4) {
    minutes->value = hours->value % 100;
    hours->value /= 100;
  } else if (rest.consume_front(":")) {
    minutes = takeNumber(rest, 2, 2);
  }
  if (!minutes || hours->value > 23 || minutes->value > 59)
    return false;
  int64_t offset = hours->value * 3600 + minutes->value * 60;
  moment.seconds += isWest ? offset : -offset;
  moment.hasZone = true;
  return true;
}

std::optional<CsvMoment> segfold::scanMoment(StringRef field,
                                             const CsvOptions &options) {
  CsvMoment moment;
  if (StringRef rest = field; takeTime(rest, moment))
    return rest.empty() ? std::optional(moment) : std::nullopt;
  moment = {};
  if (!takeDate(field, options.dateOrder, moment))
    return std::nullopt;
  if (field.empty())
    return moment;
  if (!field.consume_front("T"))
    field = field.ltrim(", ");
  if (takeTime(field, moment) && takeZone(field, moment) && field.empty())
    return moment;
  return std::nullopt;
}
