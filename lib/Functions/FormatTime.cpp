// Spells dates and timestamps in DuckDB's formats, which are neither C's nor
// Abseil's.

#include "Functions/Clock.h"
#include "Functions/Functions.h"
#include "Support/Fail.h"

#include <charconv>

using namespace segfold;

void segfold::writeNumber(int64_t number, int width, TextWriter &out) {
  std::array<char, 24> digits;
  size_t size =
      std::to_chars(digits.begin(), digits.end(), number).ptr - digits.begin();
  if (int zeros = width - static_cast<int>(size); zeros > 0 && number >= 0)
    std::fill_n(out.extend(zeros), zeros, '0');
  out.append({digits.data(), size});
}

void segfold::writeOffset(int64_t seconds, TextWriter &out) {
  int64_t minutes = std::abs(seconds) / 60;
  out.append(seconds < 0 ? "-" : "+");
  writeNumber(minutes / 60, 2, out);
  if (minutes % 60) {
    out.append(":");
    writeNumber(minutes % 60, 2, out);
  }
}

/// Calls `visit` with each text between the fields, and with each field's
/// letter and whether it is padded.
template <typename Text, typename Field>
static void walkFormat(std::string_view format, Text text, Field field) {
  for (size_t at; (at = format.find('%')) != std::string_view::npos;) {
    text(format.substr(0, at));
    llvm::StringRef rest = format.substr(at + 1);
    bool isPadded = !rest.consume_front("-");
    llvm::StringRef letters =
        isPadded ? "aAwudbhBmyYGHIpMSfgnzZjUWVcxXT%" : "dmyHIMSj";
    if (rest.empty() || !letters.contains(rest[0]))
      fail(ErrorCode::InvalidArgument, "a format has no field '{0}'",
           format.substr(at, isPadded ? 2 : 3));
    field(rest[0], isPadded);
    format = rest.drop_front();
  }
  text(format);
}

static void writeTime(const ClockTime &time, std::string_view format,
                      std::string_view zone, TextWriter &out) {
  auto writeField = [&](char letter, bool isPadded) {
    auto number = [&](int64_t value, int width = 2) {
      writeNumber(value, isPadded ? width : 0, out);
    };
    switch (letter) {
    case 'a':
      return out.append(time.getDayName().substr(0, 3));
    case 'A':
      return out.append(time.getDayName());
    case 'w':
      return number(time.getWeekday(), 1);
    case 'u':
      return number(time.getIsoWeekday(), 1);
    case 'd':
      return number(time.getDayOfMonth());
    case 'b':
    case 'h':
      return out.append(time.getMonthName().substr(0, 3));
    case 'B':
      return out.append(time.getMonthName());
    case 'm':
      return number(time.getMonth());
    case 'y':
      return number(std::abs(time.getYear()) % 100);
    case 'Y':
      return number(time.getYear(), 4);
    case 'G':
      return number(time.getThursday().getYear(), 4);
    case 'H':
      return number(time.getHour());
    case 'I':
      return number((time.getHour() + 11) % 12 + 1);
    case 'p':
      return out.append(time.getHour() < 12 ? "AM" : "PM");
    case 'M':
      return number(time.getMinute());
    case 'S':
      return number(time.getSecond());
    case 'g':
      return number(time.nanoseconds / 1'000'000, 3);
    case 'f':
      return number(time.nanoseconds / 1'000, 6);
    case 'n':
      return number(time.nanoseconds, 9);
    case 'z':
      return writeOffset(time.offset, out);
    case 'Z':
      return out.append(zone);
    case 'j':
      return number(time.getDayOfYear(), 3);
    case 'U':
      return number((time.getDayOfYear() + 6 - time.getWeekday()) / 7);
    case 'W':
      return number((time.getDayOfYear() + 7 - time.getIsoWeekday()) / 7);
    case 'V':
      return number(time.getIsoWeek());
    case 'c':
      return writeTime(time, "%x %X", zone, out);
    case 'x':
      return writeTime(time, "%Y-%m-%d", zone, out);
    case 'X':
    case 'T':
      return writeTime(time, "%H:%M:%S", zone, out);
    default:
      return out.append("%");
    }
  };
  walkFormat(
      format, [&](std::string_view text) { out.append(text); }, writeField);
}

BoundFunction segfold::bindStrftime(const FunctionCall &call) {
  if (call.function->name != "strftime")
    return nullptr;
  walkFormat(call.getText(0), [](std::string_view) {}, [](char, bool) {});
  return [](const Arguments &x) {
    return spellClockTimes(x, [&](const ClockTime &time, TextWriter &out) {
      writeTime(time, x.call.getText(0), x[0].type.zone, out);
    });
  };
}
