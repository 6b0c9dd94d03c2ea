// How `fsum` and `approx_quantile` divide floats. States hold these numbers, so
// they never change.

#ifndef SEGFOLD_PROGRAM_FLOATPARTS_H
#define SEGFOLD_PROGRAM_FLOATPARTS_H

#include <cstdint>

namespace segfold {

enum class FloatPart : uint32_t { Band, High, Low, Bucket };

/// A finite `double` is a multiple of 2 to the power of
/// `getBandExponent(band)`. The low limb has so many bits of that multiple, and
/// the high limb the rest and the sign. Sums of limbs are exact.
constexpr int kFloatLimbBits = 46;
/// A band has this many exponents, which with a mantissa fill the two limbs.
constexpr int kBandExponents = 2 * kFloatLimbBits - 52;
/// Added to a biased exponent. One band then has all from 2^-16 to 2^24.
constexpr int kBandBias = 33;
/// That band, which zero also takes.
constexpr int kUsualBand = 26;
/// The limbs of these mean nothing.
constexpr int kInfinityBand = 61, kMinusInfinityBand = 62, kNaNBand = 63;

constexpr int getBandExponent(int band) {
  return band * kBandExponents - kBandBias - 1075;
}

/// The values in a bucket share their sign, their exponent and so many bits of
/// their fraction. Zero and NaN have the buckets 0 and 1.
constexpr int kBucketFractionBits = 7;
/// The magnitude of each bucket's number is below this.
constexpr int64_t kBucketBound = int64_t{1} << (12 + kBucketFractionBits);

} // namespace segfold

#endif // SEGFOLD_PROGRAM_FLOATPARTS_H
