// Reads values as programs most often write them, and nothing else.

#ifndef SEGFOLD_FORMATS_TEXT_PLAINVALUES_H
#define SEGFOLD_FORMATS_TEXT_PLAINVALUES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Endian.h"

#include <arrow/util/value_parsing.h>

#include <charconv>
#include <optional>

/// Each of these gives what the general parsers would, several times as fast.
/// What it accepts never changes a type that has been inferred as its own.
namespace segfold::plain {

/// Reads 1 to 8 digits at once, since their count is hard to predict.
inline std::optional<uint64_t> readFewDigits(llvm::StringRef digits) {
  using llvm::support::endian::read32le;
  const unsigned char *first = digits.bytes_begin();
  size_t size = digits.size();
  // The pieces overlap, and so never leave the field.
  uint64_t bytes = size >= 4
                       ? read32le(first) | uint64_t{read32le(first + size - 4)}
                                               << 8 * (size - 4)
                       : first[0] | first[size / 2] << 8 * (size / 2) |
                             first[size - 1] << 8 * (size - 1);
  uint64_t x = (bytes ^ 0x3030'3030'3030'3030) << 8 * (8 - size);
  if ((x | (x + 0x7676'7676'7676'7676)) & 0x8080'8080'8080'8080)
    return std::nullopt;
  x = (x * 10 + (x >> 8)) & 0x00FF'00FF'00FF'00FF;
  x = (x * 100 + (x >> 16)) & 0x0000'FFFF'0000'FFFF;
  return (x * 10'000 + (x >> 32)) & 0xFFFF'FFFF;
}

/// Reads 1 to 18 digits.
inline std::optional<uint64_t> readDigits(llvm::StringRef digits) {
  if (digits.size() - 1 < 8)
    return readFewDigits(digits);
  if (digits.empty() || digits.size() > 18)
    return std::nullopt;
  std::optional<uint64_t> high = readDigits(digits.drop_back(8));
  std::optional<uint64_t> low = readFewDigits(digits.take_back(8));
  return high && low ? std::optional(*high * 100'000'000 + *low) : std::nullopt;
}

/// Leading zeros would make it text.
inline std::optional<uint64_t> readWholePart(llvm::StringRef digits) {
  return digits.starts_with('0') && digits.size() > 1 ? std::nullopt
                                                      : readDigits(digits);
}

inline std::optional<int64_t> readInteger(llvm::StringRef field) {
  bool isNegative = field.starts_with('-');
  std::optional<uint64_t> magnitude =
      readWholePart(field.drop_front(isNegative));
  if (!magnitude)
    return std::nullopt;
  return isNegative ? -*magnitude : *magnitude;
}

/// It has a point, if any fraction, and no exponent.
inline std::optional<double> readReal(llvm::StringRef field) {
  static constexpr std::array kScales = {1e0,  1e1,  1e2,  1e3,  1e4,
                                         1e5,  1e6,  1e7,  1e8,  1e9,
                                         1e10, 1e11, 1e12, 1e13, 1e14};
  bool isNegative = field.starts_with('-');
  llvm::StringRef rest = field.drop_front(isNegative);
  size_t point = llvm::find(rest, '.') - rest.begin();
  llvm::StringRef digits = rest.substr(point + 1);
  std::optional<uint64_t> whole = readWholePart(rest.take_front(point));
  std::optional<uint64_t> fraction =
      point == rest.size() ? 0 : readDigits(digits);
  if (!whole || !fraction)
    return std::nullopt;
  double value = 0;
  if (point + digits.size() > kScales.size()) {
    std::from_chars(field.begin(), field.end(), value);
    return value;
  }
  // Up to 15 digits are exact, so only the division rounds.
  double scale = kScales[digits.size()];
  value =
      (static_cast<double>(*whole) * scale + static_cast<double>(*fraction)) /
      scale;
  return isNegative ? -value : value;
}

/// Reads 2026-03-02 as days.
inline std::optional<int32_t> readDate(llvm::StringRef field) {
  int32_t days = 0;
  if (!arrow::internal::ParseValue<arrow::Date32Type>(field.data(),
                                                      field.size(), &days))
    return std::nullopt;
  return days;
}

/// Reads 2026-03-02 09:30:00 as microseconds, with any fraction of those.
inline std::optional<int64_t> readTimestamp(llvm::StringRef field,
                                            bool needsZone) {
  int64_t ticks = 0;
  bool hasZone = false;
  if (field.size() < 19 || field[13] != ':' || field[16] != ':' ||
      !arrow::internal::ParseTimestampISO8601(field.data(), field.size(),
                                              arrow::TimeUnit::MICRO, &ticks,
                                              &hasZone) ||
      hasZone != needsZone)
    return std::nullopt;
  return ticks;
}

} // namespace segfold::plain

#endif // SEGFOLD_FORMATS_TEXT_PLAINVALUES_H
