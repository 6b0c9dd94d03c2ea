// Adds the bands of an exact sum of floats, and rounds once.

#include "Functions/FloatSum.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/ArrayRef.h"

#include <cmath>

using namespace segfold;

using llvm::APInt;

void FloatSum::add(int band, __int128 high, __int128 low) {
  if (band < kInfinityBand)
    return finite.push_back({band, high, low});
  double infinity = band == kInfinityBand ? INFINITY : -INFINITY;
  other =
      band == kNaNBand || other.value_or(infinity) != infinity ? NAN : infinity;
}

/// Scaling the result never rounds again: a sum that is subnormal is a multiple
/// of the least `double`, and so is exact.
std::optional<double> FloatSum::round() const {
  if (other || finite.empty())
    return other;
  const Band &least = finite.front();
  int exponent = getBandExponent(least.number);
  auto isWord = [](__int128 sum) { return sum == static_cast<int64_t>(sum); };
  if (finite.size() == 1 && isWord(least.high) && isWord(least.low))
    return std::ldexp(
        static_cast<double>((least.high << kFloatLimbBits) + least.low),
        exponent);

  APInt total((finite.back().number - least.number) * kBandExponents + 256, 0);
  auto addLimb = [&](__int128 sum, int shift) {
    std::array words = {static_cast<uint64_t>(sum),
                        static_cast<uint64_t>(sum >> 64)};
    total += APInt(128, words).sext(total.getBitWidth()) << shift;
  };
  for (const Band &band : finite) {
    int shift = getBandExponent(band.number) - exponent;
    addLimb(band.low, shift);
    addLimb(band.high, shift + kFloatLimbBits);
  }
  // The last of the first 64 bits tells whether any after them is set.
  APInt magnitude = total.abs();
  unsigned dropped = std::max(magnitude.getActiveBits(), 64U) - 64;
  double rounded =
      std::ldexp(static_cast<double>(magnitude.lshr(dropped).getZExtValue() |
                                     (magnitude.countr_zero() < dropped)),
                 exponent + static_cast<int>(dropped));
  return total.isNegative() ? -rounded : rounded;
}
