// Hashes values into registers, and estimates their number from those.

#include "Functions/HyperLogLog.h"

#include "Functions/Functions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <cmath>
#include <numbers>

using namespace segfold;

/// This is the output function of SplitMix64.
static uint64_t hashNumber(uint64_t word) {
  word += 0x9E37'79B9'7F4A'7C15;
  word = (word ^ word >> 30) * 0xBF58'476D'1CE4'E5B9;
  word = (word ^ word >> 27) * 0x94D0'49BB'1331'11EB;
  return word ^ word >> 31;
}

/// It does not depend on the width that the integer was stored in.
static uint64_t hashInteger(__int128 value) {
  auto low = static_cast<int64_t>(value);
  uint64_t hash = hashNumber(low);
  return low == value ? hash : hashNumber(hash + (value >> 64));
}

/// All NaNs are equal, and so are both zeros.
static uint64_t hashReal(double value) {
  return hashNumber(std::isnan(value) ? UINT64_MAX
                                      : std::bit_cast<uint64_t>(value + 0.0));
}

static Data findRegisters(const Arguments &x) {
  auto map = [&](auto hashRow) {
    return x.mapToValues<int32_t>([&](int64_t row) {
      uint64_t hash = hashRow(row);
      int rank = std::countl_zero(hash << kRegisterBits | kRegisters / 2) + 1;
      return static_cast<int32_t>(hash >> (64 - kRegisterBits)) * 64 + rank;
    });
  };
  const Operand &value = x[0];
  if (value.type.isBytes())
    return map([&](int64_t row) {
      return llvm::xxh3_64bits(llvm::StringRef(value.getText(row)));
    });
  if (value.type.kind == ColumnType::Kind::Float)
    return map([&](int64_t row) { return hashReal(value.getReal(row)); });
  if (value.isConstant() || !value.values.hasIntegers())
    return map([&](int64_t row) { return hashInteger(value.getStored(row)); });
  return visitIntegers(value.values.getLane(), [&](auto integers) {
    return map([&](int64_t row) { return hashInteger(integers[row]); });
  });
}

BoundFunction segfold::bindHashRegister(const FunctionCall &call) {
  return call.function->name == "hash_register" ? findRegisters : nullptr;
}

/// This is Ertl's improved estimator, which needs no table of corrections and
/// has no bias for small counts. Its only inexact products are squares, so a
/// CPU that fuses them with sums gives the same bits.
double segfold::estimateDistinctCount(
    const std::array<int, kGreatestRank + 1> &counts) {
  if (counts[0] == kRegisters)
    return 0;
  double ranked = 0;
  for (int count : llvm::reverse(llvm::drop_begin(counts)))
    ranked = (ranked + count) / 2;
  // What the empty registers would add, if ranks went on below 1.
  double power = static_cast<double>(counts[0]) / kRegisters, empty = power;
  for (double weight = 1, last = -1; empty != last; weight *= 2) {
    power *= power;
    last = std::exchange(empty, empty + power * weight);
  }
  return double{kRegisters} * kRegisters / (2 * std::numbers::ln2) /
         (ranked + empty * kRegisters);
}
