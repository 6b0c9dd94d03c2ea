// Recognizes numbers as people and programs spell them.

#include "Formats/Text/CsvValues.h"

#include "Support/Advice.h"
#include "Support/Digits.h"

using namespace segfold;

using llvm::StringRef;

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
    number.doubt =
        advise("pass --thousands if its digits are grouped",
               "pass csv={'thousands': True} if its digits are grouped");
  number.plain = {plain.data(), plain.size()};
  return number;
}

std::optional<CsvNumber>
segfold::scanNumber(StringRef field, const CsvOptions &options,
                    llvm::SmallVectorImpl<char> &scratch) {
  // Most numbers are already as C writes them.
  StringRef rest = field;
  rest.consume_front("-");
  if (StringRef whole = takeDigits(rest); !whole.empty()) {
    bool isWhole = options.decimalComma || !rest.consume_front(".");
    if (takeDigits(rest); rest.empty())
      return CsvNumber{field, isWhole, whole.size() > 1 && whole[0] == '0'};
  }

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
  const char *doubt =
      advise("a point is not expected with --decimal-comma; drop that",
             "a point is not expected with 'decimal_comma'; drop that");
  if (number)
    doubt =
        options.decimalComma
            ? advise("pass --thousands if the point groups digits",
                     "pass csv={'thousands': True} if the point groups digits")
            : advise(
                  "pass --decimal-comma if the comma starts a fraction, or "
                  "--thousands if it groups digits",
                  "pass csv={'decimal_comma': True} if the comma starts a "
                  "fraction, or csv={'thousands': True} if it groups digits");
  else if (!options.decimalComma)
    doubt = advise(
        "pass --decimal-comma if the comma starts a fraction",
        "pass csv={'decimal_comma': True} if the comma starts a fraction");
  return CsvNumber{"", false, otherwise->hasLeadingZero, doubt};
}
