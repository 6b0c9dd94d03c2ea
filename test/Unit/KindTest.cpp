// Tests unkeyed folds, and the kinds and slots beyond five folds of `si32`.

#include "Oracle.h"

#include <algorithm>
#include <cmath>

using namespace segfold;
using namespace segfold::test;

constexpr size_t kKindRows = 1'000;
constexpr std::array<Extent, 5> kExtents = {
    {{0, kKindRows}, {3, 9}, {70, 70}, {63, 641}, {999, kKindRows}}};

TEST(KindTest, UnkeyedFolds) {
  PlanBuilder plan;
  auto where = plan.mask("keep");
  auto value = plan.lane<int32_t>("value");
  outputFiveKinds(plan, {.where = where, .over = plan.extent("rows")}, value);

  Random random(13);
  auto values = drawExtreme<int32_t>(kKindRows, random);
  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    for (double density : {0.0, 0.02, 0.7})
      for (Extent rows : kExtents) {
        Bits keep(kKindRows, density, random);
        EXPECT_EQ(runSinks(kernel, {keep.in(), values, rows}, {1, 1, 1, 1, 1}),
                  foldFiveKinds(1, rows,
                                [&](uint64_t i) {
                                  return keep[i]
                                             ? std::optional(Row{0, values[i]})
                                             : std::nullopt;
                                }))
            << describe(rows);
      }
  });
}

TEST(KindTest, AnyAndAll) {
  PlanBuilder plan;
  auto by = plan.key(plan.lane<uint8_t>("key"), 5);
  auto flag = plan.mask("flag");
  auto over = plan.extent("rows");
  for (Kind kind : {Kind::Any, Kind::All}) {
    plan.output(plan.group(kind, {.by = by, .over = over}, flag));
    plan.output(plan.group(kind, {.over = over}, flag));
  }

  // The groups: all false, all true, one true, one false, and empty.
  Random random(14);
  auto keys = draw<uint8_t>(kKindRows, 0, 3, random);
  keys[500] = 2;
  keys[600] = 3;
  Bits flags(kKindRows);
  for (size_t i = 0; i < kKindRows; ++i)
    flags.set(i, (keys[i] % 2 == 1) != (i == 500 || i == 600));

  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    auto run = [&](Extent rows) {
      return runSinks(kernel, {keys, flags.in(), rows}, {5, 1, 5, 1});
    };
    for (Extent rows : kExtents) {
      auto keyed = [&](uint64_t i) { return Row{keys[i], flags[i]}; };
      auto unkeyed = [&](uint64_t i) { return Row{0, flags[i]}; };
      EXPECT_EQ(run(rows), (std::vector{foldRows(Kind::Any, 5, rows, keyed),
                                        foldRows(Kind::Any, 1, rows, unkeyed),
                                        foldRows(Kind::All, 5, rows, keyed),
                                        foldRows(Kind::All, 1, rows, unkeyed)}))
          << describe(rows);
    }
    auto merged = run({0, 550}), rest = run({550, kKindRows});
    kernel.merge(0, merged[0], rest[0]);
    kernel.merge(2, merged[2], rest[2]);
    EXPECT_EQ(merged[0], (Slots{0, 1, 1, 1, 0}));
    EXPECT_EQ(merged[2], (Slots{0, 1, 0, 0, 1}));
  });
}

template <typename Law>
static void checkBitwise(Kind kind, int64_t seed, Law law) {
  PlanBuilder plan;
  auto where = plan.mask("keep");
  auto by = plan.key(plan.lane<uint8_t>("key"), 5);
  auto value = plan.lane<int32_t>("value");
  auto over = plan.extent("rows");
  plan.output(plan.group(kind, {by, where, over}, value));
  plan.output(plan.group(kind, {.where = where, .over = over}, value));

  Random random(21);
  auto keys = draw<uint8_t>(kKindRows, 0, 3, random);
  auto values = drawExtreme<int32_t>(kKindRows, random);
  Bits keep(kKindRows, 0.8, random);
  Slots keyed(5, seed), unkeyed(1, seed);
  for (size_t i = 0; i < kKindRows; ++i) {
    // Some bits are then the same in all rows of a group.
    values[i] = (values[i] & ~0xFF00) | keys[i] << 9 | 1 << 8;
    keyed[keys[i]] = law(keyed[keys[i]], keep[i] ? values[i] : seed);
    unkeyed[0] = law(unkeyed[0], keep[i] ? values[i] : seed);
  }
  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    auto run = [&](Extent rows) {
      return runSinks(kernel, {keep.in(), keys, values, rows}, {5, 1});
    };
    EXPECT_EQ(run({0, kKindRows}), (std::vector{keyed, unkeyed}));
    auto merged = run({0, 550}), rest = run({550, kKindRows});
    kernel.merge(0, merged[0], rest[0]);
    EXPECT_EQ(merged[0], keyed);
  });
}

TEST(KindTest, Bitwise) {
  checkBitwise(Kind::BitXor, 0, std::bit_xor<int64_t>());
  checkBitwise(Kind::BitAnd, -1, std::bit_and<int64_t>());
  checkBitwise(Kind::BitOr, 0, std::bit_or<int64_t>());
}

template <typename T>
static void expectWideSlots() {
  PlanBuilder plan;
  auto where = plan.mask("keep");
  auto by = plan.key(plan.lane<uint8_t>("key"), 5);
  auto value = plan.lane<T>("value");
  outputFiveKinds(plan, {by, where, plan.extent("rows")}, value);

  // Two groups hold only what would be a seed in 64 bits, and one is empty.
  Random random(15);
  auto keys = draw<uint8_t>(kKindRows, 0, 3, random);
  auto values = drawExtreme<T>(kKindRows, random);
  for (size_t i = 0; i < kKindRows; ++i)
    if (keys[i] < 2)
      values[i] = keys[i] ? kGreatest<T> : kLeast<T>;
  Bits keep(kKindRows, 0.8, random);
  auto read = [&](uint64_t i) {
    return keep[i] ? std::optional(Row{keys[i], values[i]}) : std::nullopt;
  };

  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    ASSERT_EQ(kernel.getSlotWords(0), 1U);
    ASSERT_EQ(kernel.getSlotWords(1), 2U);
    auto run = [&](Extent rows) {
      return runSinks(kernel, {keep.in(), keys, values, rows},
                      {5, 10, 10, 10, 10});
    };
    for (Extent rows : kExtents)
      EXPECT_EQ(run(rows), foldFiveKinds(5, rows, read, 2)) << describe(rows);

    auto merged = run({0, 3}), rest = run({3, kKindRows});
    for (size_t output = 0; output < merged.size(); ++output)
      kernel.merge(output, merged[output], rest[output]);
    EXPECT_EQ(merged, run({0, kKindRows}));
    auto minima = finalize<T, T>(Kind::Min, merged[3], 5);
    auto maxima = finalize<T, T>(Kind::Max, merged[4], 5);
    EXPECT_EQ(minima[1], kGreatest<T>);
    EXPECT_EQ(maxima[0], kLeast<T>);
    EXPECT_EQ(minima[4], std::nullopt);
    EXPECT_EQ(maxima[4], std::nullopt);
  });
}

TEST(KindTest, Signed64BitValuesHave128BitSlots) { expectWideSlots<int64_t>(); }

TEST(KindTest, Unsigned64BitValuesHave128BitSlots) {
  expectWideSlots<uint64_t>();
}

/// Prints floats so that NaNs compare equal, as do the two zeros.
template <typename T>
static std::string print(const std::vector<std::optional<T>> &values) {
  testing::Message text;
  for (std::optional<T> value : values)
    if (!value || std::isnan(*value))
      text << (value ? "nan " : "null ");
    else
      text << *value + T{0} << ' ';
  return text.GetString();
}

template <typename T>
static void expectFloatFolds() {
  PlanBuilder plan;
  auto by = plan.key(plan.lane<uint8_t>("key"), 7);
  auto value = plan.lane<T>("value");
  auto over = plan.extent("rows");
  for (Kind kind : {Kind::Sum, Kind::SumSym, Kind::Min, Kind::Max})
    plan.output(plan.group(kind, {.by = by, .over = over}, value));

  // These sums are exact in `f64` in any order, and the first is not in `f32`.
  constexpr T kInf = std::numeric_limits<T>::infinity();
  constexpr T kNaN = std::numeric_limits<T>::quiet_NaN();
  std::vector<std::array<T, 2>> pairs = {{0x1p24, 0.5}, {-T{0}, -T{0}},
                                         {-2.5, 2.5},   {-kNaN, 1},
                                         {kInf, -kInf}, {kNaN, kNaN}};
  std::vector<uint8_t> keys;
  std::vector<T> values;
  for (size_t i = 0; i < 600; ++i) {
    keys.push_back(i % 6);
    values.push_back(pairs[i % 6][i / 6 % 2]);
  }

  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    size_t words = 7 * kernel.getSlotWords(2);
    std::vector<double> sums(7, 9), syms(7, 9), moreSums(7), moreSyms(7);
    Slots minima = garbage(words), maxima = minima;
    Slots moreMinima = minima, moreMaxima = minima;
    kernel.run({keys, values, Extent{0, 3}}, {sums, syms, minima, maxima});
    kernel.run({keys, values, Extent{3, 600}},
               {moreSums, moreSyms, moreMinima, moreMaxima});
    kernel.merge(0, sums, moreSums);
    kernel.merge(1, syms, moreSyms);
    kernel.merge(2, minima, moreMinima);
    kernel.merge(3, maxima, moreMaxima);
    EXPECT_EQ(print(finalize<double, T>(Kind::Sum, sums, 7)),
              "838860825 0 0 nan nan nan 0 ");
    EXPECT_EQ(print(finalize<double, T>(Kind::SumSym, syms, 7)),
              "838860825 0 0 nan nan nan null ");
    EXPECT_EQ(print(finalize<T, T>(Kind::Min, minima, 7)),
              "0.5 0 -2.5 1 -inf nan null ");
    EXPECT_EQ(print(finalize<T, T>(Kind::Max, maxima, 7)),
              "16777216 0 2.5 nan inf nan null ");
  });
}

TEST(KindTest, FoldsOfF32) { expectFloatFolds<float>(); }
TEST(KindTest, FoldsOfF64) { expectFloatFolds<double>(); }

TEST(KindTest, ArgMinAndArgMaxTakeTheSmallerPayloadOnTies) {
  PlanBuilder plan;
  auto by = plan.key(plan.lane<uint8_t>("key"), 40);
  auto payload = plan.lane<int32_t>("payload");
  auto raw = plan.lane<int64_t>("first");
  auto first = plan.nullIf(raw, plan.mask("missing"));
  auto second = plan.lane<float>("second");
  auto over = plan.extent("rows");
  plan.output(
      plan.group(Kind::ArgMin, {.by = by, .over = over}, payload, first));
  plan.output(plan.group(Kind::ArgMax, {.by = by, .over = over}, payload, first,
                         second));

  Random random(16);
  auto keys = draw<uint8_t>(kKindRows, 0, 38, random);
  auto payloads = drawExtreme<int32_t>(kKindRows, random);
  auto firsts = drawExtreme<int64_t>(kKindRows, random);
  auto seconds = draw<float>(kKindRows, -1, 1, random);
  Bits missing(kKindRows, 0.1, random);

  // The best row is the least by these ranks.
  using Rank = std::tuple<Wide, float, int32_t>;
  auto findPayloads = [&](const std::function<Rank(size_t)> &rank) {
    std::vector<std::optional<int32_t>> best(40);
    std::vector<Rank> ranks(40);
    for (size_t i = 0; i < kKindRows; ++i)
      if (!missing[i] && (!best[keys[i]] || rank(i) < ranks[keys[i]])) {
        best[keys[i]] = payloads[i];
        ranks[keys[i]] = rank(i);
      }
    return best;
  };
  auto atLeast =
      findPayloads([&](size_t i) { return Rank(firsts[i], 0, payloads[i]); });
  auto atGreatest = findPayloads([&](size_t i) {
    return Rank(-Wide{firsts[i]}, -seconds[i], payloads[i]);
  });

  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    auto run = [&](Extent rows) {
      return runSinks(
          kernel, {keys, payloads, firsts, missing.in(), seconds, rows},
          {40 * kernel.getSlotWords(0), 40 * kernel.getSlotWords(1)});
    };
    auto whole = run({0, kKindRows});
    EXPECT_EQ((finalize<int32_t, int32_t, int64_t>(Kind::ArgMin, whole[0], 40)),
              atLeast);
    EXPECT_EQ((finalize<int32_t, int32_t, int64_t, float>(Kind::ArgMax,
                                                          whole[1], 40)),
              atGreatest);

    auto merged = run({333, kKindRows}), rest = run({0, 333});
    kernel.merge(0, merged[0], rest[0]);
    kernel.merge(1, merged[1], rest[1]);
    EXPECT_EQ(merged, whole);
  });
}

TEST(KindTest, ManyTerminalsKeepTheirOwnFiltersAndAddresses) {
  // More than one traversal takes.
  constexpr size_t kTerminals = 27;
  PlanBuilder plan;
  auto key = plan.lane<uint8_t>("key");
  auto value = plan.lane<int32_t>("value");
  auto over = plan.extent("rows");

  Random random(17);
  auto keys = draw<uint8_t>(kKindRows, 0, 4, random);
  auto values = draw<int32_t>(kKindRows, 0, 30, random);
  std::vector<size_t> lengths;
  std::vector<Slots> expected;
  for (size_t i = 0; i < kTerminals; ++i) {
    Kind kind = kFiveKinds[1 + i % 4];
    auto limit = static_cast<int32_t>(i / 8 * 7);
    size_t groups = lengths.emplace_back(2 + i / 4 % 2);
    plan.output(plan.group(
        kind,
        {plan.key(key, groups),
         plan.compare(Predicate::Gt, value, plan.constant(limit)), over},
        value));
    expected.push_back(
        foldRows(kind, groups, {1, kKindRows}, [&](uint64_t row) {
          return values[row] > limit
                     ? std::optional(Row{keys[row], values[row]})
                     : std::nullopt;
        }));
  }
  EXPECT_EQ(runSinks(getEngine().compile(plan.text()),
                     {keys, values, Extent{1, kKindRows}}, lengths),
            expected);
}
