// Takes floats apart, for exact sums and for sketches of quantiles.

#include "Conversion/FloatParts.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

constexpr int kFractionBits = 52;
constexpr int64_t kLeastNormal = int64_t{1} << kFractionBits;
constexpr int64_t kInfinityBits = int64_t{0x7FF} << kFractionBits;

namespace {
struct FloatBits {
  FloatBits(Emitter &e, Value real)
      : e(e), real(real),
        bits(e.bitcast(real,
                       Emitter::withElement(real.getType(), e.getI64Type()))),
        magnitude(e.bitAnd(bits, INT64_MAX)) {}

  Value getBand();
  Value getLimb(bool isHigh);
  Value getBucket();

  /// These compare as signed, which more CPUs can do in vectors.
  Value isBelow(int64_t bound) {
    return e.compare(Emitter::Compare::slt, magnitude, bound);
  }

  Emitter &e;
  Value real, bits, magnitude;
};
} // namespace

Value FloatBits::getBand() {
  static_assert(kMinusInfinityBand == kInfinityBand + 1);
  constexpr int64_t kExponents = 0x7FF;
  // Vectors divide fastest in 16 bits.
  Value top = e.resize(e.lshr(bits, kFractionBits), 16, false);
  Value exponent = e.bitAnd(top, kExponents);
  Value finite =
      e.binary<arith::DivUIOp>(e.add(exponent, kBandBias), kBandExponents);
  Value hasNoFraction = e.equal(e.bitAnd(bits, kLeastNormal - 1), 0);
  Value isZero = e.bitAnd(hasNoFraction, e.equal(exponent, 0));
  finite = e.select(e.bitNot(isZero), finite, kUsualBand);
  Value other = e.add(e.lshr(top, 11), kInfinityBand);
  other = e.select(hasNoFraction, other, kNaNBand);
  return e.resize(e.select(e.differs(exponent, kExponents), finite, other), 64,
                  false);
}

Value FloatBits::getLimb(bool isHigh) {
  // Subnormal numbers have the exponent of the least normal one. Taking it off
  // so leaves all others their leading 1.
  Value exponent = e.max(e.lshr(magnitude, kFractionBits), 1);
  Value mantissa = e.sub(magnitude, e.shl(e.sub(exponent, 1), kFractionBits));
  Value signs = e.ashr(bits, 63);
  mantissa = e.sub(e.bitXor(mantissa, signs), signs);
  Value shift = e.add(e.resize(exponent, 16, false), kBandBias);
  shift = e.resize(e.binary<arith::RemUIOp>(shift, kBandExponents), 64, false);
  if (isHigh)
    return e.ashr(mantissa,
                  e.sub(e.get(bits.getType(), kFloatLimbBits), shift));
  return e.bitAnd(e.shl(mantissa, shift), (int64_t{1} << kFloatLimbBits) - 1);
}

/// The numbers count outwards from 1.0, with the signs in turn. Usual values
/// then have a small range of them, for which the groups fit an array.
Value FloatBits::getBucket() {
  constexpr int kDropped = kFractionBits - kBucketFractionBits;
  // A subnormal number has too few digits in the place of the fraction's first.
  Value scaled = e.binary<arith::MulFOp>(real, e.real(real.getType(), 0x1p64));
  scaled = e.sub(FloatBits(e, scaled).magnitude, 64 * kLeastNormal);
  Value normal = e.select(isBelow(kLeastNormal), scaled, magnitude);
  Value step = e.ashr(e.sub(normal, 1023 * kLeastNormal), kDropped);
  Value number = e.shl(step, 1);
  number = e.add(number, e.lshr(bits, 63));
  Value moved = e.add(number, 2);
  number = e.select(e.compare(Emitter::Compare::slt, step, 0), number, moved);
  number = e.select(e.differs(magnitude, 0), number, 0);
  return e.select(isBelow(kInfinityBits + 1), number, 1);
}

Value fold::emitFloatPart(Emitter &e, FloatPart part, Value real) {
  FloatBits bits(e, real);
  if (part == FloatPart::Band)
    return bits.getBand();
  if (part == FloatPart::Bucket)
    return bits.getBucket();
  return bits.getLimb(part == FloatPart::High);
}
