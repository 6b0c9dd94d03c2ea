// Reads values from text, as DuckDB's casts do.

#include "Functions/Clock.h"
#include "Functions/Functions.h"
#include "Support/Digits.h"
#include "Support/Fail.h"
#include "Support/Moments.h"
#include "Support/Names.h"

#include <charconv>
#include <cmath>

using namespace segfold;

using llvm::StringRef;
using Exact = std::optional<__int128>;

constexpr int kMostDigits = 38;

/// Returns a number without spaces, a plus, or underscores between its digits.
static StringRef tidyNumber(StringRef text, std::string &buffer) {
  text = text.trim();
  if (!text.starts_with("+-"))
    text.consume_front("+");
  if (!text.contains('_'))
    return text;
  for (auto [i, c] : llvm::enumerate(text))
    if (c != '_' || !i || i + 1 == text.size() || !llvm::isDigit(text[i - 1]) ||
        !llvm::isDigit(text[i + 1]))
      buffer += c;
  return buffer;
}

/// Returns the number in units of `scale` digits after the point. A tie rounds
/// away from zero.
static Exact parseScaled(StringRef text, unsigned scale) {
  bool isNegative = text.consume_front("-");
  StringRef whole = takeDigits(text);
  StringRef fraction = text.consume_front(".") ? takeDigits(text) : "";
  int16_t exponent = 0;
  if (text.consume_front_insensitive("e") &&
      ((!text.starts_with("+-") && text.consume_front("+") && text.empty()) ||
       text.consumeInteger(10, exponent)))
    return std::nullopt;
  if (!text.empty() || (whole.empty() && fraction.empty()))
    return std::nullopt;
  auto getDigit = [&](int64_t place) {
    size_t next = place - whole.size();
    return place < 0                   ? 0
           : place < std::ssize(whole) ? whole[place] - '0'
           : next < fraction.size()    ? fraction[next] - '0'
                                       : 0;
  };
  int64_t kept = std::ssize(whole) + exponent + scale;
  __int128 value = 0;
  for (int64_t place = 0, digits = 0; place < kept; ++place) {
    if ((value || getDigit(place)) && ++digits > kMostDigits)
      return std::nullopt;
    value = 10 * value + getDigit(place);
  }
  value += getDigit(kept) >= 5;
  return isNegative ? -value : value;
}

static Exact parseExact(StringRef text, const ColumnType &type,
                        __int128 bound) {
  std::string buffer;
  text = tidyNumber(text, buffer);
  Exact value;
  if (uint64_t bits = 0; type.kind != ColumnType::Kind::Decimal &&
                         (text.starts_with_insensitive("0x") ||
                          text.starts_with_insensitive("0b")))
    value = text.getAsInteger(0, bits) ? Exact() : bits;
  else
    value = parseScaled(text, type.scale);
  __int128 least = type.kind == ColumnType::Kind::UInt ? 0
                   : type.getStorage().bits == 128     ? 1 - bound
                                                       : -bound;
  return value && *value >= least && *value < bound ? value : std::nullopt;
}

/// Returns the least positive stored integer that the type lacks.
static __int128 getBound(const ColumnType &type) {
  if (type.getStorage().bits < 128)
    return __int128{1} << (type.bits - (type.kind == ColumnType::Kind::Int));
  __int128 bound = 1;
  for (unsigned i = type.precision ? type.precision : kMostDigits; i--;)
    bound *= 10;
  return bound;
}

template <typename Float>
static std::optional<Float> parseFloat(StringRef text) {
  std::string buffer;
  text = tidyNumber(text, buffer);
  Float value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (end != text.end() || error == std::errc::invalid_argument)
    return std::nullopt;
  // Only this says whether it was too large or too small.
  if (double rounded = 0; error == std::errc::result_out_of_range)
    value = text.getAsDouble(rounded) || std::abs(rounded) > 1
                ? (text[0] == '-' ? -INFINITY : INFINITY)
                : static_cast<Float>(rounded);
  return value;
}

static std::optional<bool> parseBoolean(StringRef text) {
  std::string word = text.take_front(6).lower();
  if (isAmong(word, "true t yes y 1"))
    return true;
  return isAmong(word, "false f no n 0") ? std::optional(false) : std::nullopt;
}

static std::optional<int64_t>
parseMoment(StringRef text, const ColumnType &type, const Clock &clock) {
  std::optional<Moment> moment = scanMoment(text.trim(), {.isLiteral = true});
  if (!moment || moment->doubt ||
      (!moment->hasDate && type.kind != ColumnType::Kind::Time))
    return std::nullopt;
  // A type without a zone takes the clocks as they are written.
  if (moment->hasZone && !type.zone.empty())
    return clock.storeInstant(moment->seconds, moment->nanoseconds);
  return clock.store({moment->seconds + moment->offset, moment->nanoseconds});
}

static Data parseBooleans(const Arguments &x) {
  auto parse = [&](int64_t row) { return parseBoolean(x[0].getText(row)); };
  Data isValid =
      x.mapToBits([&](int64_t row) { return parse(row).has_value(); });
  Data isTrue = x.mapToBits([&](int64_t row) { return parse(row) == true; });
  return x.makeResult({isValid->buffers[1], isTrue->buffers[1]});
}

static Data parseValues(const Arguments &x) {
  const ColumnType &type = x.call.result;
  auto parseAll = [&]<typename T>(T, auto parse) {
    return x.mapToValues<T>(
        [&](int64_t row) { return parse(x[0].getText(row)); });
  };
  if (type.kind == ColumnType::Kind::Bool)
    return parseBooleans(x);
  if (type.kind == ColumnType::Kind::Float)
    return type.bits == 32 ? parseAll(float(), parseFloat<float>)
                           : parseAll(double(), parseFloat<double>);
  Clock clock(type);
  auto parse = [&,
                bound = type.isNumber() ? getBound(type) : 0](StringRef text) {
    return type.isNumber() ? parseExact(text, type, bound)
                           : Exact(parseMoment(text, type, clock));
  };
  if (type.getStorage().bits == 128)
    return parseAll(__int128(), parse);
  return visitWord(type.getStorage().bits / 8,
                   [&](auto word) { return parseAll(word, parse); });
}

BoundFunction segfold::bindParse(const FunctionCall &call) {
  if (!isAmong(call.function->name, "parse try_parse"))
    return nullptr;
  if (call.result.kind == ColumnType::Kind::Duration)
    fail(ErrorCode::Unsupported,
         "reading durations from text is not supported");
  return parseValues;
}
