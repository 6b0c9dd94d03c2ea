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

  /// Subnormal numbers have that of the least normal one.
  Value getExponent() { return e.max(e.lshr(magnitude, kFractionBits), 1); }
  Value getFiniteBand();
  /// These compare as signed, which more CPUs can do in vectors.
  Value isBelow(int64_t bound) {
    return e.compare(Emitter::Compare::slt, magnitude, bound);
  }
  Value isNumber() { return isBelow(kInfinityBits + 1); }

  Emitter &e;
  Value real, bits, magnitude;
};
} // namespace

/// Divides by a product, which is exact for all the exponents.
Value FloatBits::getFiniteBand() {
  constexpr int kShift = 16;
  return e.lshr(e.mul(e.add(getExponent(), kBandBias),
                      (1 << kShift) / kBandExponents + 1),
                kShift);
}

Value FloatBits::getBand() {
  static_assert(kMinusInfinityBand == kInfinityBand + 1);
  Value finite = getFiniteBand();
  finite = e.select(e.differs(magnitude, 0), finite, kUsualBand);
  Value other = e.add(e.lshr(bits, 63), kInfinityBand);
  other = e.select(isNumber(), other, kNaNBand);
  return e.select(isBelow(kInfinityBits), finite, other);
}

Value FloatBits::getLimb(bool isHigh) {
  Value exponent = getExponent();
  // This leaves a normal number its leading 1.
  Value mantissa = e.sub(magnitude, e.shl(e.sub(exponent, 1), kFractionBits));
  mantissa = e.select(isBelow(kInfinityBits), mantissa, 0);
  Value start = e.mul(getFiniteBand(), kBandExponents);
  Value shift = e.sub(e.add(exponent, kBandBias), start);
  Value limb = isHigh
                   ? e.lshr(mantissa,
                            e.sub(e.get(bits.getType(), kFloatLimbBits), shift))
                   : e.bitAnd(e.shl(mantissa, shift),
                              (int64_t{1} << kFloatLimbBits) - 1);
  Value signs = e.ashr(bits, 63);
  return e.sub(e.bitXor(limb, signs), signs);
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
  return e.select(isNumber(), number, 1);
}

Value fold::emitFloatPart(Emitter &e, FloatPart part, Value real) {
  FloatBits bits(e, real);
  if (part == FloatPart::Band)
    return bits.getBand();
  if (part == FloatPart::Bucket)
    return bits.getBucket();
  return bits.getLimb(part == FloatPart::High);
}
