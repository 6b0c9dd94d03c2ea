// Tests every density of selected rows, over many tiles, for small and large K.

#include "Oracle.h"

using namespace segfold;
using namespace segfold::test;

constexpr size_t kDensityRows = 2 * 32'768 + 777;

class DensityTest : public testing::TestWithParam<size_t> {};
INSTANTIATE_TEST_SUITE_P(, DensityTest, testing::Values(1, 4, 100, 100'000),
                         testing::PrintToStringParamName());

TEST_P(DensityTest, FromNoRowToEveryRow) {
  size_t groups = GetParam();
  PlanBuilder plan;
  auto test = plan.lane<int32_t>("test");
  auto limit = plan.splat<int32_t>(plan.number("limit"));
  auto by = plan.key(plan.lane<uint32_t>("key"), groups);
  auto value = plan.lane<int32_t>("value");
  plan.output(plan.group(
      Kind::SumSym,
      {by, plan.compare(Predicate::Lt, test, limit), plan.extent("rows")},
      value));

  Random random(groups);
  auto tests = draw<int32_t>(kDensityRows, 0, 999, random);
  auto keys =
      draw<uint32_t>(kDensityRows, 0, static_cast<int64_t>(groups), random);
  auto values = drawExtreme<int32_t>(kDensityRows, random);
  Extent rows = {13, kDensityRows - 5};
  for (int32_t perMille : {0, 1, 10, 30, 60, 125, 250, 500, 900, 999, 1'000}) {
    Slots expected = foldRows(Kind::SumSym, groups, rows, [&](uint64_t i) {
      return tests[i] < perMille ? std::optional(Row{keys[i], values[i]})
                                 : std::nullopt;
    });
    forEachStrategy([&](const Engine &engine) {
      EXPECT_EQ(runSinks(engine.compile(plan.text()),
                         {tests, perMille, keys, values, rows}, {groups})[0],
                expected)
          << perMille << " in 1000";
    });
  }
}

// Folds of a lane with nulls share the loop of a count that has none.
TEST_P(DensityTest, NullsAndWideValuesAtChangingDensities) {
  size_t groups = GetParam();
  Random random(groups);
  auto keys =
      draw<int64_t>(kDensityRows, -1, static_cast<int64_t>(groups), random);
  auto values = drawExtreme<int64_t>(kDensityRows, random);
  Bits valid(kDensityRows, 0.8, random), chosen(kDensityRows);
  constexpr std::array kPercents = {0U, 1U, 9U, 100U, 50U, 3U, 97U};
  for (size_t row = 0; row < kDensityRows; ++row)
    chosen.set(row, random() % 100 < kPercents[row / 1'500 % kPercents.size()]);
  Extent rows = {70, kDensityRows - 5};

  for (bool isFiltered : {false, true}) {
    PlanBuilder plan;
    auto by = plan.key(plan.lane<int64_t>("key"), groups);
    auto lane = plan.lane<int64_t>("value");
    auto value = plan.nullIf(lane, plan.bitNot(plan.mask("valid")));
    auto filter = plan.mask("chosen");
    PlanBuilder::Selection selection{.by = by, .over = plan.extent("rows")};
    if (isFiltered)
      selection.where = filter;
    outputFiveKinds(plan, selection, value);

    auto read = [&](uint64_t i) -> std::optional<Row> {
      if (isFiltered && !chosen[i])
        return std::nullopt;
      return Row{static_cast<uint64_t>(keys[i]), values[i]};
    };
    auto expected = foldFiveKinds(
        groups, rows,
        [&](uint64_t i) { return valid[i] ? read(i) : std::nullopt; }, 2);
    expected[0] = foldRows(Kind::Count, groups, rows, read);
    auto check = [&](const Engine &engine) {
      EXPECT_EQ(
          runSinks(engine.compile(plan.text()),
                   {keys, values, valid.in(), chosen.in(), rows},
                   {groups, 2 * groups, 2 * groups, 2 * groups, 2 * groups}),
          expected);
    };
    forEachStrategy(check);
    forEachCpu(check);
  }
}

// A tile's partial sums and its count share words, and must not spill over.
template <typename T>
static void expectFullTilesAreExact() {
  constexpr size_t kWords = sizeof(T) == 8 ? 2 : 1;
  PlanBuilder plan;
  auto by = plan.key(plan.lane<uint8_t>("key"), 2);
  auto value = plan.lane<T>("value");
  outputFiveKinds(plan, {.by = by, .over = plan.extent("rows")}, value);

  std::vector<uint8_t> keys(kDensityRows, 1);
  for (T extreme : {kLeast<T>, kGreatest<T>}) {
    std::vector<T> values(kDensityRows, extreme);
    auto expected = foldFiveKinds(
        2, {0, kDensityRows}, [&](uint64_t) { return Row{1, extreme}; },
        kWords);
    for (const char *strategy : {"table", "registers"})
      EXPECT_EQ(runSinks(getEngine({.strategy = strategy}).compile(plan.text()),
                         {keys, values, Extent{0, kDensityRows}},
                         {2, 2 * kWords, 2 * kWords, 2 * kWords, 2 * kWords}),
                expected)
          << strategy << " on " << +extreme;
  }
}

TEST(FullTileTest, OneGroupOfExtremeValuesIsExact) {
  expectFullTilesAreExact<int8_t>();
  expectFullTilesAreExact<uint16_t>();
  expectFullTilesAreExact<int32_t>();
  expectFullTilesAreExact<uint32_t>();
  expectFullTilesAreExact<int64_t>();
  expectFullTilesAreExact<uint64_t>();
}

TEST(FullTileTest, WidenedArithmeticOnExtremeValuesIsExact) {
  PlanBuilder plan;
  auto a = plan.cast<int64_t>(plan.lane<int16_t>("a"));
  auto b = plan.cast<int64_t>(plan.lane<uint8_t>("b"));
  auto rows = plan.extent("rows");
  for (auto value : {a, plan.mul(a, a), plan.sub(a, b), plan.mul(a, b)})
    plan.output(plan.group(Kind::Sum, {.over = rows}, value));

  std::vector<int16_t> as(kDensityRows, -32'768);
  std::vector<uint8_t> bs(kDensityRows, 255);
  std::vector<Slots> expected;
  for (int value : {-32'768, 1 << 30, -32'768 - 255, -32'768 * 255})
    expected.push_back(foldRows(
        Kind::Sum, 1, {0, kDensityRows},
        [&](uint64_t) { return Row{0, value}; }, 2));
  forEachStrategy([&](const Engine &engine) {
    EXPECT_EQ(runSinks(engine.compile(plan.text()),
                       {as, bs, Extent{0, kDensityRows}}, {2, 2, 2, 2}),
              expected);
  });
}
