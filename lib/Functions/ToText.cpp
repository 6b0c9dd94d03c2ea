// Spells values as DuckDB's casts to text do.

#include "Functions/Clock.h"
#include "Functions/Functions.h"
#include "Support/Decimal.h"

#include <arrow/util/decimal.h>

#include <charconv>
#include <cmath>

using namespace segfold;

using ValueKind = ColumnType::Kind;

static void writeExact(__int128 stored, const ColumnType &type,
                       TextWriter &out) {
  if (auto low = static_cast<int64_t>(stored); low == stored && !type.scale)
    return writeNumber(low, 0, out);
  std::string text =
      placePoint(arrow::Decimal128(static_cast<int64_t>(stored >> 64),
                                   static_cast<uint64_t>(stored))
                     .ToIntegerString(),
                 type.scale);
  if (type.scale && type.scale == type.precision)
    text.erase(stored < 0, 1);
  out.append(text);
}

/// Writes the fewest digits that give the same float.
template <typename Float>
static void writeFloat(Float value, TextWriter &out) {
  // Processors differ in the sign that they give a NaN.
  if (std::isnan(value))
    return out.append("nan");
  std::array<char, 40> buffer;
  llvm::StringRef text(buffer.data(),
                       std::to_chars(buffer.begin(), buffer.end(), value,
                                     std::chars_format::scientific)
                               .ptr -
                           buffer.begin());
  auto [mantissa, power] = text.split('e');
  int exponent = 0;
  if (power.ltrim('+').getAsInteger(10, exponent) || exponent < -4 ||
      exponent >= 16)
    return out.append(text);
  std::string digits = mantissa.str();
  std::erase(digits, '.');
  int scale =
      static_cast<int>(digits.size()) - std::signbit(value) - 1 - exponent;
  if (scale < 1)
    digits.append(1 - scale, '0');
  out.append(placePoint(digits, std::max(scale, 1)));
}

static void writeTimeOfDay(const ClockTime &time, TextWriter &out) {
  writeNumber(time.getHour(), 2, out);
  for (int64_t part : {time.getMinute(), time.getSecond()}) {
    out.append(":");
    writeNumber(part, 2, out);
  }
  if (!time.nanoseconds)
    return;
  int64_t fraction = time.nanoseconds;
  int width = 9;
  for (; fraction % 10 == 0; --width)
    fraction /= 10;
  out.append(".");
  writeNumber(fraction, width, out);
}

static void writeMoment(const ClockTime &time, const ColumnType &type,
                        TextWriter &out) {
  if (type.kind != ValueKind::Time) {
    int64_t year = time.getYear();
    writeNumber(year > 0 ? year : 1 - year, 4, out);
    for (int64_t part : {time.getMonth(), time.getDayOfMonth()}) {
      out.append("-");
      writeNumber(part, 2, out);
    }
    out.append(year > 0 ? "" : " (BC)");
    out.append(type.kind == ValueKind::Date ? "" : " ");
  }
  if (type.kind != ValueKind::Date)
    writeTimeOfDay(time, out);
  if (!type.zone.empty())
    writeOffset(time.offset, out);
}

static void writeDuration(__int128 stored, unsigned scale, TextWriter &out) {
  constexpr std::array<int64_t, 4> kNanoseconds = {1'000'000'000, 1'000'000,
                                                   1'000, 1};
  constexpr int64_t kWholeDay = kDay * kNanosecondsPerSecond;
  __int128 nanoseconds = stored * kNanoseconds[scale / 3];
  auto days = static_cast<int64_t>(nanoseconds / kWholeDay);
  int64_t rest = std::abs(static_cast<int64_t>(nanoseconds % kWholeDay));
  if (days) {
    writeNumber(days, 0, out);
    out.append(std::abs(days) == 1 ? " day" : " days");
    if (!rest)
      return;
    out.append(" ");
  }
  out.append(stored < 0 ? "-" : "");
  writeTimeOfDay({rest / kNanosecondsPerSecond, rest % kNanosecondsPerSecond},
                 out);
}

static Data spellValues(const Arguments &x) {
  const ColumnType &type = x[0].type;
  if (belongsTo(type, TypeClass::Temporal))
    return spellClockTimes(x, [&](const ClockTime &time, TextWriter &out) {
      writeMoment(time, type, out);
    });
  return x.mapToTexts([&](int64_t row, TextWriter &out) {
    if (type.kind == ValueKind::Bool)
      out.append(x[0].getStored(row) ? "true" : "false");
    else if (type.kind == ValueKind::Duration)
      writeDuration(x[0].getStored(row), type.scale, out);
    else if (type.kind != ValueKind::Float)
      writeExact(x[0].getStored(row), type, out);
    else if (type.bits == 32)
      writeFloat(static_cast<float>(x[0].getReal(row)), out);
    else
      writeFloat(x[0].getReal(row), out);
  });
}

BoundFunction segfold::bindToText(const FunctionCall &call) {
  return call.function->name == "to_text" ? spellValues : nullptr;
}
