// Divides exact sums by counts, and rounds once.

#include "Grouping/Mean.h"

#include "llvm/ADT/APInt.h"
#include "llvm/Support/Endian.h"

#include <arrow/api.h>

#include <cmath>

using namespace segfold;

using llvm::APInt;

/// Holds a sum, and a count times a power of ten with 64 bits to spare.
constexpr unsigned kQuotientBits = 320;
/// A `double` holds every integer up to this.
constexpr int64_t kExactInDouble = int64_t{1} << 53;

static double divideRounded(const APInt &dividend, APInt divisor) {
  // Scales the quotient to 62 or 63 bits. A remainder sets the last of them,
  // which is all that rounding to 53 needs to know of it.
  APInt magnitude = dividend.abs(), quotient, remainder;
  int shift = 62 + static_cast<int>(divisor.getActiveBits()) -
              static_cast<int>(magnitude.getActiveBits());
  (shift > 0 ? magnitude : divisor) <<= std::abs(shift);
  APInt::udivrem(magnitude, divisor, quotient, remainder);
  auto rounded =
      static_cast<double>(quotient.getZExtValue() | !remainder.isZero());
  return std::ldexp(dividend.isNegative() ? -rounded : rounded, -shift);
}

Data segfold::computeMeans(const Grouping &grouping, const RuntimeColumn &mean,
                           const Groups &groups, arrow::MemoryPool *pool) {
  const Slot &sums = grouping.slots[mean.index];
  const Slot &counts = grouping.slots[mean.countSlot];
  APInt unit =
      llvm::APIntOps::pow(APInt(kQuotientBits, 10), sums.types[0].scale);
  uint64_t smallUnit = unit.getLimitedValue();
  BufferPtr values = allocateBytes(groups.count * 8, pool);
  BufferPtr validity = allocateBits(groups.count, pool);
  for (int64_t group = 0; group < groups.count; ++group) {
    const uint8_t *record =
        groups.records->data() + group * grouping.recordBytes;
    uint64_t count = llvm::support::endian::read64le(record + counts.offset);
    std::array<uint64_t, 4> buffer;
    std::memcpy(buffer.data(), record + sums.offset, sums.layout.bytes);
    llvm::ArrayRef words(buffer.data(), sums.layout.bytes / 8);

    double &result = values->mutable_data_as<double>()[group] = 0;
    auto low = static_cast<int64_t>(words[0]);
    // Nearly always both sides are exact as floats, whose division rounds once.
    if (llvm::all_of(words.drop_front(),
                     [&](int64_t word) { return word == low >> 63; }) &&
        low > -kExactInDouble && low < kExactInDouble &&
        llvm::SaturatingMultiply(count, smallUnit) < kExactInDouble) {
      result =
          static_cast<double>(low) / static_cast<double>(count * smallUnit);
    } else {
      APInt sum(8 * sums.layout.bytes, words);
      if (sums.kind->marksEmpty() && sum.isMinSignedValue())
        continue;
      result = count ? divideRounded(sum.sext(kQuotientBits), unit * count)
                     : (sum.isNegative() ? -INFINITY : INFINITY);
    }
    arrow::bit_util::SetBit(validity->mutable_data(), group);
  }
  return arrow::ArrayData::Make(arrow::float64(), groups.count,
                                {validity, values});
}
