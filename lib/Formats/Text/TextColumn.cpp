// Converts the fields of a text file's column to values of a type.

#include "Formats/Text/TextColumn.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Formats/Text/CsvValues.h"
#include "Formats/Text/PlainValues.h"
#include "Formats/Text/TextWindow.h"
#include "Support/Advice.h"
#include "Support/Moments.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/api.h>

#include <charconv>

using namespace segfold;

using llvm::StringRef;
using ArrayPtr = std::shared_ptr<arrow::Array>;
using Kind = ColumnType::Kind;
/// 128 bits, in a form that Arrow's buffer builder takes.
using Wide = std::array<uint64_t, 2>;

static const char *describeLostZeros() {
  return advise(
      "it would lose its leading zeros, which --type with that type allows",
      "it would lose its leading zeros, which csv={'types': ..} with that type "
      "allows");
}

/// Returns a number times ten to the `scale`, if that is whole and has at most
/// `precision` digits.
static std::optional<__int128> scaleExactly(StringRef plain, unsigned precision,
                                            unsigned scale) {
  bool isNegative = plain.consume_front("-");
  StringRef mantissa = plain.take_front(plain.find_insensitive('e'));
  int16_t exponent = 0;
  if (StringRef rest = plain.substr(mantissa.size() + 1).ltrim('+');
      !rest.empty() && rest.getAsInteger(10, exponent))
    return std::nullopt;
  auto [whole, fraction] = mantissa.split('.');
  llvm::SmallString<48> joined({whole, fraction});
  StringRef digits = joined.str().rtrim('0');
  auto zeros = static_cast<int64_t>(whole.size() + scale) + exponent -
               static_cast<int64_t>(digits.size());
  digits = digits.ltrim('0');
  if (digits.empty())
    return 0;
  if (digits[0] > '9' || zeros < 0 || digits.size() + zeros > precision)
    return std::nullopt;
  __int128 value = 0;
  for (char digit : digits)
    value = value * 10 + (digit - '0');
  while (zeros--)
    value *= 10;
  return isNegative ? -value : value;
}

namespace {
class Converter {
public:
  Converter(const TextColumn &column, const ColumnType &type, bool isForStore,
            const CsvOptions &options, arrow::MemoryPool *pool)
      : column(column), type(type), isForStore(isForStore), options(options),
        pool(pool) {}

  ArrayPtr convert();

  bool isPlain = true;

private:
  ArrayPtr convertBytes();
  /// `parse` takes a trimmed field, and returns nothing if it does not fit.
  template <typename Stored, typename Parse>
  ArrayPtr convertWith(Parse parse);
  template <typename Stored>
  std::optional<Stored> readPlain(StringRef field) const;
  template <typename Signed>
  ArrayPtr convertIntegers();
  template <typename Stored>
  ArrayPtr convertNumbers();
  template <typename Stored>
  ArrayPtr convertMoments();

  template <typename Stored>
  std::optional<Stored> parseNumber(StringRef field);
  std::optional<int64_t> parseMoment(StringRef field);
  [[noreturn]] void refuse(size_t row) const;

  const TextColumn &column;
  const ColumnType &type;
  bool isForStore;
  const CsvOptions &options;
  arrow::MemoryPool *pool;
  llvm::SmallString<48> scratch;
  /// Set if the last field was ambiguous.
  const char *doubt = nullptr;
};
} // namespace

void Converter::refuse(size_t row) const {
  std::string shown = column.abridge(row);
  const std::string &name = column.name;
  if (isForStore)
    fail(doubt && doubt != describeLostZeros() ? ErrorCode::InvalidArgument
                                               : ErrorCode::SchemaMismatch,
         "{0}: expected {1}, the type that the store's first append fixed, got "
         "'{2}'; {3}",
         column.locate(row), type.str(), shown,
         doubt ? doubt
               : "correct the value, or start a store with " +
                     adviseType(name, "TYPE"));
  if (doubt)
    fail(ErrorCode::InvalidArgument,
         "{0}: '{1}' is ambiguous; {2}, or keep it as it is with {3}",
         column.locate(row), shown, doubt, adviseType(name, "text"));
  fail(ErrorCode::SchemaMismatch,
       "{0}: expected {1}, got '{2}'; correct the value, or read the column "
       "as another type, as with {3}",
       column.locate(row), type.str(), shown, adviseType(name, "text"));
}

ArrayPtr Converter::convertBytes() {
  int64_t bytes = 0;
  for (StringRef field : column.fields)
    bytes += std::ssize(field);
  arrow::LargeBinaryBuilder builder(pool);
  check(builder.Reserve(std::ssize(column.fields)));
  check(builder.ReserveData(bytes));
  for (StringRef field : column.fields)
    if (field.data())
      builder.UnsafeAppend(field);
    else
      builder.UnsafeAppendNull();
  return check(check(builder.Finish())->View(getArrowType(type)));
}

template <typename Stored>
std::optional<Stored> Converter::readPlain(StringRef field) const {
  if constexpr (std::is_same_v<Stored, double>) {
    if (!options.decimalComma)
      return plain::readReal(field);
  } else if constexpr (std::is_same_v<Stored, int64_t>) {
    if (type.kind == Kind::Int)
      return plain::readInteger(field);
    if (type.kind == Kind::Timestamp && type.scale == 6)
      return plain::readTimestamp(field, !type.zone.empty());
  } else if constexpr (std::is_same_v<Stored, int32_t>) {
    if (type.kind == Kind::Date)
      return plain::readDate(field);
  }
  return std::nullopt;
}

template <typename Stored, typename Parse>
ArrayPtr Converter::convertWith(Parse parse) {
  int64_t length = std::ssize(column.fields), nulls = 0;
  arrow::TypedBufferBuilder<Stored> values(pool);
  arrow::TypedBufferBuilder<bool> validity(pool);
  check(values.Reserve(length));
  check(validity.Append(length, true));
  for (auto [row, padded] : llvm::enumerate(column.fields)) {
    std::optional<Stored> value = readPlain<Stored>(padded);
    if (!value) {
      StringRef field = trimField(padded);
      doubt = nullptr;
      value = parse(field);
      if (!value && !isNullMark(field))
        refuse(row);
      // A string such as "NA" is no null to the inference.
      isPlain &= !value && !(column.hasStrings && padded.data());
      arrow::bit_util::SetBitTo(validity.mutable_data(), row,
                                value.has_value());
      nulls += !value;
    }
    values.UnsafeAppend(value.value_or(Stored()));
  }
  return arrow::MakeArray(arrow::ArrayData::Make(
      getArrowType(type), length,
      {nulls ? check(validity.Finish()) : nullptr, check(values.Finish())},
      nulls));
}

template <typename Stored>
std::optional<Stored> Converter::parseNumber(StringRef field) {
  std::optional<CsvNumber> number = scanNumber(field, options, scratch);
  if (!number)
    return std::nullopt;
  doubt = isForStore && number->hasLeadingZero ? describeLostZeros()
                                               : number->doubt;
  if (doubt)
    return std::nullopt;
  StringRef plain = number->plain;
  if constexpr (std::is_same_v<Stored, Wide>) {
    if (auto value = scaleExactly(plain, type.precision ? type.precision : 38,
                                  type.scale))
      return std::bit_cast<Wide>(*value);
  } else {
    Stored value;
    auto [end, error] = std::from_chars(plain.begin(), plain.end(), value);
    if (error == std::errc() && end == plain.end())
      return value;
    // pandas writes 5.0 in a column of integers that has nulls.
    if constexpr (std::is_integral_v<Stored>)
      if (std::optional<__int128> whole = scaleExactly(plain, 38, 0);
          whole && static_cast<Stored>(*whole) == *whole)
        return static_cast<Stored>(*whole);
  }
  return std::nullopt;
}

template <typename Stored>
ArrayPtr Converter::convertNumbers() {
  return convertWith<Stored>(
      [&](StringRef field) { return parseNumber<Stored>(field); });
}

template <typename Signed>
ArrayPtr Converter::convertIntegers() {
  return type.kind == Kind::Int
             ? convertNumbers<Signed>()
             : convertNumbers<std::make_unsigned_t<Signed>>();
}

std::optional<int64_t> Converter::parseMoment(StringRef field) {
  constexpr int64_t kDay = 86400, kBillion = 1'000'000'000;
  std::optional<Moment> moment = scanMoment(field, {options.dateOrder});
  if (!moment || moment->hasDate == (type.kind == Kind::Time) ||
      moment->hasZone == type.zone.empty())
    return std::nullopt;
  if (doubt = moment->doubt; doubt)
    return std::nullopt;
  if (type.kind == Kind::Date)
    return moment->seconds % kDay || moment->nanoseconds
               ? std::nullopt
               : std::optional(moment->seconds / kDay);
  constexpr std::array<int64_t, 4> kTicks = {1, 1000, 1'000'000, kBillion};
  int64_t ticks = kTicks[type.scale / 3], tick = kBillion / ticks, value = 0;
  if (moment->nanoseconds % tick ||
      llvm::MulOverflow(moment->seconds, ticks, value) ||
      llvm::AddOverflow(value, moment->nanoseconds / tick, value))
    return std::nullopt;
  return value;
}

template <typename Stored>
ArrayPtr Converter::convertMoments() {
  return convertWith<Stored>(
      [&](StringRef field) { return parseMoment(field); });
}

static std::optional<bool> parseBool(StringRef field) {
  return llvm::StringSwitch<std::optional<bool>>(field)
      .CasesLower("true", "t", "yes", "y", "1", true)
      .CasesLower("false", "f", "no", "n", "0", false)
      .Default(std::nullopt);
}

ArrayPtr Converter::convert() {
  unsigned bits = type.getStorage().bits;
  if (type.isBytes())
    return convertBytes();
  if (type.kind == Kind::Bool)
    return convertWith<bool>(parseBool);
  if (!type.isNumber())
    return bits == 32 ? convertMoments<int32_t>() : convertMoments<int64_t>();
  if (type.kind == Kind::Float)
    return bits == 32 ? convertNumbers<float>() : convertNumbers<double>();
  switch (bits) {
  case 8:
    return convertIntegers<int8_t>();
  case 16:
    return convertIntegers<int16_t>();
  case 32:
    return convertIntegers<int32_t>();
  case 64:
    return convertIntegers<int64_t>();
  default:
    return convertNumbers<Wide>();
  }
}

std::string TextColumn::abridge(size_t row) const {
  StringRef shown = fields[row].take_front(60);
  while (!llvm::json::isUTF8(shown))
    shown = shown.drop_back();
  return shown.str() + (shown.size() < fields[row].size() ? "..." : "");
}

ArrayPtr TextColumn::convert(const ColumnType &type, bool isForStore,
                             const CsvOptions &options, arrow::MemoryPool *pool,
                             bool *isPlain) const {
  Converter converter(*this, type, isForStore, options, pool);
  ArrayPtr values = converter.convert();
  if (isPlain)
    *isPlain = converter.isPlain && !type.isBytes() &&
               !(hasStrings && type.isNumber());
  return values;
}
