// Tests accumulating, merging through a map, and states inside raw plans.

#include "Oracle.h"

using namespace segfold;
using namespace segfold::test;

namespace {
class StateTest : public testing::Test {
protected:
  static constexpr size_t kRows = 500, kGroups = 11;

  Slots fold(Kind kind, Extent rows, size_t words = 1) const {
    return foldRows(
        kind, kGroups, rows,
        [&](uint64_t i) { return Row{keys[i], values[i]}; }, words);
  }

  Random random{19};
  /// The last group is empty.
  std::vector<uint32_t> keys = draw<uint32_t>(kRows, 0, kGroups - 2, random);
  std::vector<int32_t> values = drawExtreme<int32_t>(kRows, random);
};
} // namespace

TEST_F(StateTest, AccumulateAddsToWhatTheSinksHold) {
  PlanBuilder plan;
  auto by = plan.key(plan.lane<uint32_t>("key"), kGroups);
  auto value = plan.lane<int32_t>("value");
  outputFiveKinds(plan, {.by = by, .over = plan.extent("rows")}, value);

  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    std::vector<Slots> sinks(5, garbage(kGroups));
    std::vector<Output> outputs(sinks.begin(), sinks.end());
    for (size_t output = 0; output < 5; ++output)
      kernel.seed(output, sinks[output]);
    for (Extent rows : {Extent{497, kRows}, {0, 2}, {2, 2}, {2, 497}})
      kernel.accumulate({keys, values, rows}, outputs);
    for (size_t output = 0; output < 5; ++output)
      EXPECT_EQ(sinks[output], fold(kFiveKinds[output], {0, kRows}));
  });
}

TEST_F(StateTest, MergesThroughAMap) {
  PlanBuilder plan;
  auto key = plan.lane<uint32_t>("key");
  auto value = plan.lane<int32_t>("value");
  PlanBuilder::Selection rows = {.by = plan.key(key, plan.number("groups")),
                                 .over = plan.extent("rows")};
  outputFiveKinds(plan, rows, value);
  outputFiveKinds(plan, rows, plan.cast<int64_t>(value));

  // Several groups meet in one, also side by side, and group 3 gets none.
  std::vector<uint32_t> map = {4, 4, 4, 0, 1, 0, 2, 4, 1, 1, 5};
  forEachCpu([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    for (size_t output = 0; output < 10; ++output) {
      Kind kind = kFiveKinds[output % 5];
      size_t words = kernel.getSlotWords(output);
      auto read = [&](uint64_t i) { return Row{map[keys[i]], values[i]}; };
      Slots into = foldRows(kind, 6, {0, 2}, read, words);
      kernel.merge(output, into, fold(kind, {2, kRows}, words), map);
      EXPECT_EQ(into, foldRows(kind, 6, {0, kRows}, read, words)) << output;
    }
  });
}

TEST_F(StateTest, APlanMergesFoldsWithTheHostsState) {
  PlanBuilder plan;
  auto earlier = plan.state<int32_t>("earlier", Kind::SumSym);
  auto by = plan.key(plan.lane<uint32_t>("key"), kGroups);
  auto value = plan.lane<int32_t>("value");
  auto rows = plan.extent("rows");
  auto negative = plan.compare(Predicate::Lt, value, plan.constant(0));
  auto losses = plan.group(Kind::SumSym, {by, negative, rows}, value);
  auto gains =
      plan.group(Kind::SumSym, {by, plan.bitNot(negative), rows}, value);
  plan.output(plan.merge(plan.merge(losses, earlier), gains));
  plan.output(losses);

  Slots expectedLosses =
      foldRows(Kind::SumSym, kGroups, {4, kRows}, [&](uint64_t i) {
        return values[i] < 0 ? std::optional(Row{keys[i], values[i]})
                             : std::nullopt;
      });
  forEachStrategy([&](const Engine &engine) {
    EXPECT_EQ(
        runSinks(engine.compile(plan.text()),
                 {fold(Kind::SumSym, {0, 4}), keys, values, Extent{4, kRows}},
                 {kGroups, kGroups}),
        (std::vector{fold(Kind::SumSym, {0, kRows}), expectedLosses}));
  });
}

TEST_F(StateTest, APlanWithNoExtentMergesTwoStates) {
  PlanBuilder plan;
  auto a = plan.state<int64_t>("a", Kind::Min);
  auto b = plan.state<int64_t>("b", Kind::Min);
  plan.output(plan.merge(a, b));
  forEachCpu([&](const Engine &engine) {
    EXPECT_EQ(
        runSinks(engine.compile(plan.text()),
                 {fold(Kind::Min, {0, 6}, 2), fold(Kind::Min, {6, 20}, 2)},
                 {2 * kGroups})[0],
        fold(Kind::Min, {0, 20}, 2));
  });
}

TEST_F(StateTest, APlanComputesWithFinalizedValues) {
  PlanBuilder plan;
  auto sum = plan.finalize<int64_t>(plan.state<int32_t>("sum", Kind::SumSym));
  auto count = plan.finalize<int64_t>(plan.state("count", Kind::Count));
  auto groups = plan.extent("groups");
  auto mean = plan.div(sum, count);
  plan.map(mean, groups);
  plan.keep(plan.compare(Predicate::Le, mean, plan.constant<int64_t>(0)),
            groups);
  plan.output(
      plan.group(Kind::Count, {.where = plan.isValid(sum), .over = groups}));

  Slots sums = fold(Kind::SumSym, {0, kRows});
  Slots counts = fold(Kind::Count, {0, kRows}), expected(kGroups);
  Bits expectedBits(kGroups);
  for (size_t group = 0; group < kGroups; ++group) {
    expected[group] = counts[group] ? sums[group] / counts[group] : 0;
    expectedBits.set(group, counts[group] && expected[group] <= 0);
  }
  forEachStrategy([&](const Engine &engine) {
    Slots means = garbage(kGroups), filled = garbage(1);
    Bits kept(kGroups);
    engine.compile(plan.text())
        .run({sums, counts, Extent{0, kGroups}}, {means, kept.out(), filled});
    EXPECT_EQ(means, expected);
    EXPECT_EQ(kept.words, expectedBits.words);
    EXPECT_EQ(filled, Slots{kGroups - 1});
  });
}

TEST_F(StateTest, AnyAndAllFinalizeToMasks) {
  PlanBuilder plan;
  auto any = plan.finalize<bool>(plan.state<bool>("any", Kind::Any));
  auto all = plan.finalize<bool>(plan.state<bool>("all", Kind::All));
  auto groups = plan.extent("groups");
  plan.keep(any, groups);
  plan.keep(all, groups);
  uint64_t anyBits = 0, allBits = 0;
  getEngine()
      .compile(plan.text())
      .run({Slots{0, 1, 1}, Slots{1, 0, 1}, Extent{0, 3}},
           {Output::mask(&anyBits, 3), Output::mask(&allBits, 3)});
  EXPECT_EQ(anyBits, 0b110U);
  EXPECT_EQ(allBits, 0b101U);
}
