// Names the types of columns, and reads those names back.

#include "Support/ColumnType.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <array>

using namespace segfold;

using llvm::StringLiteral;
using llvm::StringRef;
using Kind = ColumnType::Kind;

constexpr std::array<StringLiteral, 11> kKindNames = {
    "bool", "int",       "uint", "float",  "decimal", "date",
    "time", "timestamp", "text", "binary", "duration"};
constexpr std::array<StringLiteral, 4> kUnitNames = {"s", "ms", "us", "ns"};

Storage ColumnType::getStorage() const {
  auto width = static_cast<uint8_t>(bits);
  switch (kind) {
  case Kind::Bool:
    return {Storage::Kind::Bit, 1};
  case Kind::Int:
    return {Storage::Kind::Signed, width};
  case Kind::UInt:
    return {Storage::Kind::Unsigned, width};
  case Kind::Float:
    return {Storage::Kind::Float, width};
  case Kind::Decimal:
    return {Storage::Kind::Signed, 128};
  case Kind::Date:
    return {Storage::Kind::Signed, 32};
  case Kind::Time:
    return {Storage::Kind::Signed, static_cast<uint8_t>(scale <= 3 ? 32 : 64)};
  case Kind::Timestamp:
  case Kind::Duration:
    return {Storage::Kind::Signed, 64};
  case Kind::Text:
  case Kind::Binary:
    break;
  }
  return {};
}

std::string ColumnType::str() const {
  StringRef name = kKindNames[static_cast<size_t>(kind)];
  if (kind == Kind::Decimal)
    return llvm::formatv("{0}({1},{2})", name, precision, scale);
  if (hasTimeUnit())
    return llvm::formatv("{0}({1}{2}{3})", name, kUnitNames[scale / 3],
                         zone.empty() ? "" : ",", zone);
  return name.str() + (bits ? std::to_string(bits) : "");
}

std::optional<ColumnType> ColumnType::parse(StringRef name) {
  StringRef word = name.take_while([](char c) { return c >= 'a' && c <= 'z'; });
  const auto *found = llvm::find(kKindNames, word);
  if (found == kKindNames.end())
    return std::nullopt;
  ColumnType type{static_cast<Kind>(found - kKindNames.begin())};
  StringRef rest = name.drop_front(word.size());
  auto [first, second] = rest.trim("()").split(',');

  bool isValid = true;
  if (type.kind == Kind::Decimal) {
    isValid = !first.getAsInteger(10, type.precision) &&
              !second.getAsInteger(10, type.scale) && type.precision >= 1 &&
              type.precision <= 38 && type.scale <= type.precision;
  } else if (type.hasTimeUnit()) {
    type.scale = 3 * (llvm::find(kUnitNames, first) - kUnitNames.begin());
    type.zone = type.kind == Kind::Timestamp ? second : "";
    isValid = type.scale <= 9;
  } else if (type.isNumber()) {
    isValid = !rest.getAsInteger(10, type.bits) &&
              llvm::isPowerOf2_32(type.bits) &&
              type.bits >= (type.kind == Kind::Float ? 32 : 8) &&
              type.bits <= (type.kind == Kind::Int ? 128 : 64);
  }
  return isValid && type.str() == name ? std::optional(type) : std::nullopt;
}
