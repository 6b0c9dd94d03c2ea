// Reads the deviations off slots of power sums and of moments.

#include "Grouping/Deviations.h"

#include "segfold/Error.h"
#include "llvm/ADT/APFloat.h"

#include <arrow/api.h>

#include <cmath>

using namespace segfold;

using llvm::APInt;

using SumField = SlotLayout::Field;

template <typename T>
static T loadField(const uint8_t *slot, const SumField &field) {
  T value;
  std::memcpy(&value, slot + field.offset, sizeof(T));
  return value;
}

/// Returns an exact field if it fits a word.
static std::optional<int64_t> loadSmall(const uint8_t *slot,
                                        const SumField &field) {
  auto low = loadField<int64_t>(slot, field);
  for (unsigned byte = 8; byte < field.bytes; byte += 8)
    if (loadField<int64_t>(slot + byte, field) != low >> 63)
      return std::nullopt;
  return low;
}

/// Returns it with room for the product of any two.
static APInt loadWide(const uint8_t *slot, const SumField &field) {
  APInt value(8 * field.bytes, 0);
  llvm::LoadIntFromMemory(value, slot + field.offset, field.bytes);
  return value.sext(576);
}

static double roundToDouble(const APInt &value) {
  llvm::APFloat real(0.0);
  real.convertFromAPInt(value, /*IsSigned=*/true,
                        llvm::RoundingMode::NearestTiesToEven);
  return real.convertToDouble();
}

/// Returns `a * b - c * d` of exact fields. It cancels without an error, and is
/// rounded only then.
static double subtractProducts(const uint8_t *slot,
                               std::array<const SumField *, 4> fields) {
  auto [a, b, c, d] = fields;
  std::array small = {loadSmall(slot, *a), loadSmall(slot, *b),
                      loadSmall(slot, *c), loadSmall(slot, *d)};
  if (!llvm::is_contained(small, std::nullopt))
    return static_cast<double>(__int128{*small[0]} * *small[1] -
                               __int128{*small[2]} * *small[3]);
  return roundToDouble(loadWide(slot, *a) * loadWide(slot, *b) -
                       loadWide(slot, *c) * loadWide(slot, *d));
}

namespace {
class DeviationReader {
public:
  DeviationReader(const Slot &slot, const RuntimeColumn &column);

  std::optional<double> compute(const uint8_t *slot) const;

private:
  std::optional<double> computeFromPowers(const uint8_t *slot,
                                          Deviations all) const;
  std::optional<double> computeFromMoments(const uint8_t *slot,
                                           Deviations all) const;

  const SlotLayout &layout;
  const RuntimeColumn &column;
  bool isExact;
  const SumField *count, *products = nullptr;
  /// For each operand.
  std::array<const SumField *, 2> sums = {}, squares = {};
  /// The stored units in one.
  std::array<double, 2> units = {};
};
} // namespace

DeviationReader::DeviationReader(const Slot &slot, const RuntimeColumn &column)
    : layout(slot.layout), column(column),
      isExact(slot.kind->encoding == Encoding::Powers),
      count(&layout.getSum({})) {
  for (unsigned operand = 0; operand < layout.operands; ++operand) {
    sums[operand] = &layout.getSum(operand);
    squares[operand] = &layout.getSum({operand, operand});
    units[operand] = roundToDouble(llvm::APIntOps::pow(
        APInt(192, 10),
        slot.types[sums[operand] - layout.fields.data()].scale));
  }
  if (layout.operands > 1)
    products = &layout.getSum({0, 1});
}

std::optional<double> DeviationReader::computeFromPowers(const uint8_t *slot,
                                                         Deviations all) const {
  auto center = [&](const SumField *product, unsigned first, unsigned second) {
    return subtractProducts(slot, {count, product, sums[first], sums[second]});
  };
  std::array<double, 2> spreads = {};
  for (unsigned i = 0; i < layout.operands; ++i) {
    spreads[i] = center(squares[i], i, i);
    all.squares[i] = spreads[i] / (all.count * units[i] * units[i]);
  }
  if (products) {
    all.products = center(products, 0, 1) / (all.count * units[0] * units[1]);
    all.intercept =
        subtractProducts(slot, {sums[0], squares[1], sums[1], products}) /
        (spreads[1] * units[0]);
  }
  return column.statistic->compute(all);
}

std::optional<double>
DeviationReader::computeFromMoments(const uint8_t *slot, Deviations all) const {
  bool areFinite = true, hasOverflowed = false;
  for (unsigned operand = 0; operand < layout.operands; ++operand)
    areFinite &=
        std::isfinite(loadField<double>(slot, layout.getOrigin(operand)));
  // What has no value is NaN, and so is then a statistic that needs it.
  auto load = [&](const SumField *field) {
    auto sum = loadField<double>(slot, *field);
    hasOverflowed |= areFinite && !std::isfinite(sum);
    return areFinite && std::isfinite(sum) ? sum : NAN;
  };
  for (unsigned operand = 0; operand < layout.operands; ++operand)
    all.squares[operand] = load(squares[operand]);
  if (products) {
    auto getMean = [&](unsigned operand) {
      return load(&layout.getOrigin(operand)) + load(sums[operand]);
    };
    all.products = load(products);
    all.intercept = getMean(0) - all.products / all.squares[1] * getMean(1);
  }
  std::optional<double> value = column.statistic->compute(all);
  if (hasOverflowed && value && std::isnan(*value))
    throw Error(ErrorCode::Overflow,
                describeFailure(column.description, {kDoesNotFit}));
  return value;
}

std::optional<double> DeviationReader::compute(const uint8_t *slot) const {
  Deviations all{static_cast<double>(loadField<int64_t>(slot, *count))};
  if (all.count <= 0)
    return std::nullopt;
  return isExact ? computeFromPowers(slot, all) : computeFromMoments(slot, all);
}

Data segfold::computeStatistics(const Grouping &grouping,
                                const RuntimeColumn &column,
                                const Groups &groups, arrow::MemoryPool *pool) {
  const Slot &slot = grouping.slots[column.index];
  DeviationReader reader(slot, column);
  PooledArray<double> values(groups.count, pool);
  BufferPtr validity = generateBits(groups.count, pool, [&](size_t group) {
    std::optional<double> value = reader.compute(
        groups.records->data() + group * grouping.recordBytes + slot.offset);
    // CPUs differ in the sign that they give NaN.
    values[group] = value && std::isnan(*value) ? NAN : value.value_or(0);
    return value.has_value();
  });
  return arrow::ArrayData::Make(arrow::float64(), groups.count,
                                {validity, values.buffer});
}
