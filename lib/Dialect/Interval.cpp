// Ranges of integers, and arithmetic on them.

#include "segfold/Dialect/Interval.h"

#include "Dialect/TypeBridge.h"

using namespace mlir;
using namespace segfold::fold;

using llvm::APIntOps::smax;
using llvm::APIntOps::smin;

Interval Interval::of(Type element) {
  if (auto decimal = dyn_cast<DecimalType>(element)) {
    APInt greatest =
        llvm::APIntOps::pow(APInt(kBits, 10), decimal.getPrecision()) - 1;
    return {-greatest, greatest};
  }
  Type integer = isTemporal(element) ? getPlainStorage(element) : element;
  unsigned width = integer.getIntOrFloatBitWidth();
  if (integer.isSignedInteger())
    return {APInt::getSignedMinValue(width), APInt::getSignedMaxValue(width)};
  return {APInt(1, 0), APInt::getMaxValue(width).zext(width + 1)};
}

Interval Interval::join(const Interval &other) const {
  return {smin(lo, other.lo), smax(hi, other.hi)};
}

Interval Interval::operator+(const Interval &other) const {
  return {lo + other.lo, hi + other.hi};
}

Interval Interval::operator-(const Interval &other) const {
  return {lo - other.hi, hi - other.lo};
}

Interval Interval::operator*(const Interval &other) const {
  Interval range(lo * other.lo, lo * other.lo);
  for (const APInt &corner : {lo * other.hi, hi * other.lo, hi * other.hi})
    range = range.join({corner, corner});
  return range;
}

Interval Interval::operator/(const Interval &other) const {
  APInt least = smax(other.lo, APInt(kBits, 1));
  Interval range = Interval().join({lo.sdiv(least), hi.sdiv(least)});
  return other.lo.isNegative() ? range.join({-range.hi, -range.lo}) : range;
}

Interval Interval::operator%(const Interval &other) const {
  APInt most = smax(smax(other.lo.abs(), other.hi.abs()) - 1, APInt(kBits, 0));
  return Interval().join({smax(lo, -most), smin(hi, most)});
}
