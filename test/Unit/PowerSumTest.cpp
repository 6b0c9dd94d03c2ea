// Tests the slots of power sums and moments, under every strategy.

#include "Support.h"

#include <bit>
#include <numeric>

using namespace segfold;
using namespace segfold::test;

constexpr size_t kPowerRows = 3'000, kPowerGroups = 3;

/// Adds a product to a little-endian integer of `words`.
template <typename X, typename Y>
static void addProduct(int64_t *sum, size_t words, X x, Y y) {
  auto product = static_cast<unsigned __int128>(x) * y;
  bool isNegative = x && y && (x < 0) != (y < 0);
  unsigned __int128 carry = 0;
  for (size_t word = 0; word < words; ++word, carry >>= 64) {
    carry += static_cast<uint64_t>(sum[word]);
    carry += word < 2 ? static_cast<uint64_t>(product >> 64 * word)
                      : -uint64_t{isNegative};
    sum[word] = static_cast<int64_t>(carry);
  }
}

template <typename X, typename Y>
static void checkPowerSums() {
  PlanBuilder plan;
  auto by = plan.key(plan.lane<uint8_t>("key"), kPowerGroups);
  auto where = plan.mask("keep");
  auto x = plan.lane<X>("x");
  auto y = plan.lane<Y>("y");
  plan.output(plan.group(
      Kind::PowerSums, {.by = by, .where = where, .over = plan.extent("rows")},
      x, y));

  Random random(18);
  auto keys = draw<uint8_t>(kPowerRows, 0, kPowerGroups - 2, random);
  auto xs = drawExtreme<X>(kPowerRows, random);
  auto ys = drawExtreme<Y>(kPowerRows, random);
  Bits keep(kPowerRows, 0.8, random);
  auto countWords = [](size_t bytes) { return 1 + (bytes + 7) / 8; };
  const std::array<size_t, 6> words = {1,
                                       countWords(sizeof(X)),
                                       countWords(sizeof(Y)),
                                       countWords(2 * sizeof(X)),
                                       countWords(2 * sizeof(Y)),
                                       countWords(sizeof(X) + sizeof(Y))};
  size_t slotWords = std::reduce(words.begin(), words.end());
  Slots want(kPowerGroups * slotWords);
  for (size_t row = 5; row < kPowerRows; ++row) {
    if (!keep[row])
      continue;
    int64_t *field = &want[keys[row] * slotWords];
    const size_t *size = words.data();
    auto add = [&](auto first, auto second) {
      addProduct(field, *size, first, second);
      field += *size++;
    };
    add(1, 1);
    add(xs[row], 1);
    add(ys[row], 1);
    add(xs[row], xs[row]);
    add(ys[row], ys[row]);
    add(xs[row], ys[row]);
  }
  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    EXPECT_EQ(runSinks(kernel, {keys, keep.in(), xs, ys, Extent{5, kPowerRows}},
                       {want.size()})[0],
              want);
  });
}

TEST(PowerSumTest, ProductsThatShareWords) {
  checkPowerSums<int8_t, uint16_t>();
}
TEST(PowerSumTest, ProductsInLimbs) { checkPowerSums<int32_t, int16_t>(); }
TEST(PowerSumTest, WideProducts) { checkPowerSums<uint64_t, int64_t>(); }
TEST(PowerSumTest, MixedWidths) { checkPowerSums<uint32_t, int64_t>(); }

TEST(PowerSumTest, MomentsAreMeasuredFromTheFirstValue) {
  PlanBuilder plan;
  auto x = plan.lane<double>("x");
  plan.output(plan.group(Kind::Moments, {.over = plan.extent("rows")}, x));
  std::vector<double> values = {1e15 + 1, 1e15 + 3, 1e15 + 8, 1e15};
  auto bits = [](double real) { return std::bit_cast<int64_t>(real); };
  forEachStrategy([&](const Engine &engine) {
    EXPECT_EQ(
        runSinks(engine.compile(plan.text()), {values, Extent{0, 4}}, {4})[0],
        (Slots{4, bits(2), bits(38), bits(values[0])}));
  });
}
