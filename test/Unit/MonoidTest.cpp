// Tests each kind's seed and merge law, and what marks an empty group.

#include "Oracle.h"

using namespace segfold;
using namespace segfold::test;

using Finalized = std::vector<std::optional<int64_t>>;

constexpr size_t kCount = 0, kSum = 1, kSumSym = 2, kMin = 3, kMax = 4;

/// Returns the five kinds by a run-time K, so sinks may have any length.
template <typename T = int32_t>
static Kernel compileFiveKinds(const Engine &engine = getEngine()) {
  PlanBuilder plan;
  auto key = plan.lane<uint32_t>("key");
  auto value = plan.lane<T>("value");
  auto by = plan.key(key, plan.number("groups"));
  outputFiveKinds(plan, {.by = by, .over = plan.extent("rows")}, value);
  return engine.compile(plan.text());
}

static Slots merge(const Kernel &kernel, size_t output, Slots into,
                   const Slots &from) {
  kernel.merge(output, into, from);
  return into;
}

static Slots seed(const Kernel &kernel, size_t output, size_t words) {
  Slots sink = garbage(words);
  kernel.seed(output, sink);
  return sink;
}

/// Checks the laws on every triple of `values`, which are slots of `words`.
static void expectMonoid(const Kernel &kernel, size_t output,
                         const std::vector<Wide> &values, size_t words) {
  Slots a, b, c;
  auto append = [&](Slots &slots, Wide value) {
    for (size_t word = 0; word < words; ++word)
      slots.push_back(static_cast<int64_t>(value >> 64 * word));
  };
  for (Wide x : values)
    for (Wide y : values)
      for (Wide z : values) {
        append(a, x);
        append(b, y);
        append(c, z);
      }
  auto plus = [&](const Slots &x, const Slots &y) {
    return merge(kernel, output, x, y);
  };
  Slots identity = seed(kernel, output, a.size());
  EXPECT_EQ(plus(identity, a), a);
  EXPECT_EQ(plus(a, identity), a);
  EXPECT_EQ(plus(a, b), plus(b, a));
  EXPECT_EQ(plus(plus(a, b), c), plus(a, plus(b, c)));
}

static void expectMonoids(const Kernel &kernel, size_t words) {
  Wide quarter = Wide{1} << (64 * words - 2);
  Wide greatest = quarter - 1 + quarter, least = -greatest - 1;
  for (size_t output : {kSum, kSumSym, kMin, kMax}) {
    SCOPED_TRACE(describe(kFiveKinds[output]));
    std::vector<Wide> values = {least, -1, 0, 1, kLeast<int32_t>, 0xFFFFFFFF};
    // Within the row bound, no three totals of sum_sym add up to its seed.
    if (output == kSumSym)
      values.insert(values.end(), {greatest / 3, -greatest / 3});
    else
      values.insert(values.end(), {greatest, least + 1, greatest - 1});
    if (words == 2)
      values.insert(values.end(), {kLeast<int64_t>, kGreatest<uint64_t>});
    expectMonoid(kernel, output, values, words);
  }
}

TEST(MonoidTest, LawsHoldOnExtremeSlots) {
  forEachCpu([](const Engine &engine) {
    Kernel kernel = compileFiveKinds(engine);
    expectMonoid(kernel, kCount, {0, 1, kGreatest<int64_t>, -1}, 1);
    expectMonoids(kernel, 1);
  });
}

TEST(MonoidTest, LawsHoldOnExtremeWideSlots) {
  forEachCpu([](const Engine &engine) {
    expectMonoids(compileFiveKinds<int64_t>(engine), 2);
  });
}

TEST(MonoidTest, SeedsAreAsDocumented) {
  Kernel kernel = compileFiveKinds();
  EXPECT_EQ(seed(kernel, kCount, 19), Slots(19, 0));
  EXPECT_EQ(seed(kernel, kSum, 19), Slots(19, 0));
  EXPECT_EQ(seed(kernel, kSumSym, 19), Slots(19, kBottom));
  EXPECT_EQ(seed(kernel, kMin, 19), Slots(19, kGreatest<int64_t>));
  EXPECT_EQ(seed(kernel, kMax, 19), Slots(19, kBottom));
}

TEST(MonoidTest, MergesAreAsDocumented) {
  Kernel kernel = compileFiveKinds();
  constexpr int64_t kTop = kGreatest<int64_t>;
  Slots a = {kTop, kBottom, -3, 5}, b = {1, -1, 2, 5};
  EXPECT_EQ(merge(kernel, kCount, a, b), (Slots{kBottom, kTop, -1, 10}));
  EXPECT_EQ(merge(kernel, kSum, a, b), (Slots{kBottom, kTop, -1, 10}));
  EXPECT_EQ(merge(kernel, kMin, a, b), (Slots{1, kBottom, -3, 5}));
  EXPECT_EQ(merge(kernel, kMax, a, b), (Slots{kTop, -1, 2, 5}));
}

TEST(MonoidTest, SumSymKeepsEmptyApartFromZero) {
  Slots merged = merge(compileFiveKinds(), kSumSym, //
                       {kBottom, 7, kBottom, 5, 0, kBottom},
                       {7, kBottom, kBottom, -5, kBottom, 0});
  EXPECT_EQ(merged, (Slots{7, 7, kBottom, 0, 0, 0}));
  EXPECT_EQ((finalize<int64_t, int32_t>(Kind::SumSym, merged, 6)),
            (Finalized{7, 7, std::nullopt, 0, 0, 0}));
}

TEST(MonoidTest, EmptyGroupsFinalizeAsDocumented) {
  std::vector<uint32_t> key = {0, 0};
  std::vector<int32_t> value = {4, -4};
  auto sinks = runSinks(compileFiveKinds(), {key, value, 2, Extent{0, 2}},
                        {2, 2, 2, 2, 2});
  auto get = [&](size_t output) {
    return finalize<int32_t, int32_t>(kFiveKinds[output], sinks[output], 2);
  };
  EXPECT_EQ(finalize<int64_t>(Kind::Count, sinks[kCount], 2),
            (Finalized{2, 0}));
  EXPECT_EQ((finalize<int64_t, int32_t>(Kind::Sum, sinks[kSum], 2)),
            (Finalized{0, 0}));
  EXPECT_EQ((finalize<int64_t, int32_t>(Kind::SumSym, sinks[kSumSym], 2)),
            (Finalized{0, std::nullopt}));
  EXPECT_EQ(get(kMin), (std::vector<std::optional<int32_t>>{-4, std::nullopt}));
  EXPECT_EQ(get(kMax), (std::vector<std::optional<int32_t>>{4, std::nullopt}));
}

TEST(MonoidTest, FinalizingBeforeMergingWouldBeWrong) {
  Kernel kernel = compileFiveKinds();
  std::vector<uint32_t> key = {0, 1};
  std::vector<int32_t> value = {5, 9};
  auto minOf = [&](Extent rows) {
    return runSinks(kernel, {key, value, 2, rows}, {2, 2, 2, 2, 2})[kMin];
  };
  // A finalized lane holds 0 where a group is empty.
  auto finalized = [](const Slots &sink) {
    Slots values;
    for (auto value : finalize<int32_t, int32_t>(Kind::Min, sink, 2))
      values.push_back(value.value_or(0));
    return values;
  };
  Slots first = minOf({0, 1}), second = minOf({1, 2});
  EXPECT_EQ(finalized(merge(kernel, kMin, first, second)), (Slots{5, 9}));
  EXPECT_EQ(merge(kernel, kMin, finalized(first), finalized(second)),
            (Slots{0, 0}));
}

TEST(MonoidTest, MergingFinalizedValuesIsRefused) {
  const char *plan = R"(
    fold.plan @early(%a: !fold.state<min, si32>, %b: !fold.state<min, si32>) {
      %x = fold.finalize %a : !fold.state<min, si32> -> !fold.lane<si32>
      %y = fold.finalize %b : !fold.state<min, si32> -> !fold.lane<si32>
      %both = fold.merge %x, %y : !fold.lane<si32>
      fold.return %both : !fold.lane<si32>
    })";
  EXPECT_TRUE(refuses(
      ErrorCode::InvalidPlan, [&] { getEngine().compile(plan); }, "5:"));
}

TEST(MonoidTest, SumSymNeedsItsRowBound) {
  Kernel kernel = compileFiveKinds();
  std::vector<uint32_t> key = {0};
  std::vector<int32_t> value = {kLeast<int32_t>};
  Slots one =
      runSinks(kernel, {key, value, 1, Extent{0, 1}}, {1, 1, 1, 1, 1})[kSumSym];

  // Doubling stands in for folding 1 + 2 + ... + 2^31 such rows.
  Slots total = seed(kernel, kSumSym, 1), power = one;
  for (int bit = 0; bit < 32; ++bit) {
    total = merge(kernel, kSumSym, total, power);
    power = merge(kernel, kSumSym, power, power);
  }
  EXPECT_EQ((finalize<int64_t, int32_t>(Kind::SumSym, total, 1)),
            Finalized{int64_t{kLeast<int32_t>} * 0xFFFFFFFF});

  // With one row more the true total is the seed, and the group reads as empty.
  total = merge(kernel, kSumSym, total, one);
  EXPECT_EQ((finalize<int64_t, int32_t>(Kind::SumSym, total, 1)),
            Finalized{std::nullopt});
}
