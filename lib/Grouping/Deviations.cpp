// Reads the deviations off slots of power sums and of moments.

#include "Grouping/Deviations.h"

#include "segfold/Error.h"
#include "llvm/ADT/APFloat.h"

#include <arrow/api.h>

#include <cmath>

using namespace segfold;

using llvm::APInt;

namespace {
class DeviationReader {
public:
  explicit DeviationReader(const Slot &slot);

  Deviations read(const uint8_t *slot) const;

private:
  using Field = SlotLayout::Field;

  /// The fields that give a sum of products of deviations.
  struct Product {
    const Field *sum, *first, *second;
    /// The stored units in one.
    double units;
  };

  double readProduct(const Product &product, const uint8_t *slot) const;

  const SlotLayout &layout;
  bool isExact;
  std::array<double, 2> units = {};
  /// The squares, and then the product of both operands.
  llvm::SmallVector<Product, 3> products;
};
} // namespace

template <typename T>
static T loadField(const uint8_t *slot, const SlotLayout::Field &field) {
  T value;
  std::memcpy(&value, slot + field.offset, sizeof(T));
  return value;
}

/// Returns an exact field if it fits a word.
static std::optional<int64_t> loadSmall(const uint8_t *slot,
                                        const SlotLayout::Field &field) {
  auto low = loadField<int64_t>(slot, field);
  for (unsigned byte = 8; byte < field.bytes; byte += 8)
    if (loadField<int64_t>(slot + byte, field) != low >> 63)
      return std::nullopt;
  return low;
}

/// Returns it with room for the product of the widest and a count.
static APInt loadWide(const uint8_t *slot, const SlotLayout::Field &field) {
  APInt value(8 * field.bytes, 0);
  llvm::LoadIntFromMemory(value, slot + field.offset, field.bytes);
  return value.sext(448);
}

static double roundToDouble(const APInt &value) {
  llvm::APFloat real(0.0);
  real.convertFromAPInt(value, /*IsSigned=*/true,
                        llvm::RoundingMode::NearestTiesToEven);
  return real.convertToDouble();
}

DeviationReader::DeviationReader(const Slot &slot)
    : layout(slot.layout), isExact(slot.kind->encoding == Encoding::Powers) {
  for (auto [field, type] : llvm::zip_equal(layout.fields, slot.types)) {
    llvm::ArrayRef<unsigned> factors = field.factors;
    if (factors.size() == 1)
      units[factors[0]] =
          roundToDouble(llvm::APIntOps::pow(APInt(192, 10), type.scale));
    if (factors.size() == 2)
      products.push_back({&field, &layout.getSum(factors[0]),
                          &layout.getSum(factors[1]),
                          units[factors[0]] * units[factors[1]]});
  }
}

/// With integers, `n * sum(xy) - sum(x) * sum(y)` cancels without an error.
double DeviationReader::readProduct(const Product &product,
                                    const uint8_t *slot) const {
  if (!isExact)
    return loadField<double>(slot, *product.sum);
  auto count = loadField<int64_t>(slot, layout.fields[0]);
  std::optional<int64_t> sum = loadSmall(slot, *product.sum),
                         first = loadSmall(slot, *product.first),
                         second = loadSmall(slot, *product.second);
  double scaled = sum && first && second
                      ? static_cast<double>(__int128{count} * *sum -
                                            __int128{*first} * *second)
                      : roundToDouble(loadWide(slot, *product.sum) * count -
                                      loadWide(slot, *product.first) *
                                          loadWide(slot, *product.second));
  return scaled / (static_cast<double>(count) * product.units);
}

Deviations DeviationReader::read(const uint8_t *slot) const {
  Deviations all{
      static_cast<double>(loadField<int64_t>(slot, layout.fields[0]))};
  for (unsigned operand = 0; operand < layout.operands; ++operand) {
    const Field &first = *products[operand].first;
    all.squares[operand] = readProduct(products[operand], slot);
    if (!isExact) {
      all.means[operand] = loadField<double>(slot, layout.getOrigin(operand)) +
                           loadField<double>(slot, first);
      continue;
    }
    std::optional<int64_t> sum = loadSmall(slot, first);
    all.means[operand] = (sum ? static_cast<double>(*sum)
                              : roundToDouble(loadWide(slot, first))) /
                         (all.count * units[operand]);
  }
  if (layout.operands > 1)
    all.products = readProduct(products.back(), slot);
  return all;
}

/// An infinite value leaves sums that are infinite or NaN, by the order of the
/// rows. Where all values are finite, such a sum has overflowed.
static void checkFinite(Deviations &all, const RuntimeColumn &column) {
  for (auto [mean, squares] : llvm::zip(all.means, all.squares))
    if (!std::isfinite(mean))
      squares = all.products = NAN;
    else if (!std::isfinite(squares))
      throw Error(ErrorCode::Overflow,
                  describeFailure(column.description, {kDoesNotFit}));
}

Data segfold::computeStatistics(const Grouping &grouping,
                                const RuntimeColumn &column,
                                const Groups &groups, arrow::MemoryPool *pool) {
  const Slot &slot = grouping.slots[column.index];
  DeviationReader reader(slot);
  PooledArray<double> values(groups.count, pool);
  BufferPtr validity = generateBits(groups.count, pool, [&](size_t group) {
    Deviations all = reader.read(groups.records->data() +
                                 group * grouping.recordBytes + slot.offset);
    std::optional<double> value;
    if (all.count > 0) {
      checkFinite(all, column);
      value = column.statistic->compute(all);
    }
    // CPUs differ in the sign that they give NaN.
    values[group] = value && std::isnan(*value) ? NAN : value.value_or(0);
    return value.has_value();
  });
  return arrow::ArrayData::Make(arrow::float64(), groups.count,
                                {validity, values.buffer});
}
