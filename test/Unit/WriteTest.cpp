// Tests that `keep` and `map` write the rows of the extent, and no others.

#include "Support.h"

#include <thread>

using namespace segfold;
using namespace segfold::test;

TEST(WriteTest, OnlyRowsInsideTheExtentChange) {
  PlanBuilder plan;
  auto a = plan.lane<int16_t>("a");
  auto b = plan.lane<int16_t>("b");
  auto over = plan.extent("rows");
  auto less = plan.compare(Predicate::Lt, a, b);
  plan.keep(less, over);
  plan.map(plan.select(less, a, b), over);

  constexpr uint64_t kRows = 33'000;
  Random random(18);
  auto as = drawExtreme<int16_t>(kRows, random);
  auto bs = drawExtreme<int16_t>(kRows, random);
  auto oldValues = drawExtreme<int16_t>(kRows, random);
  Bits oldBits(kRows, 0.5, random);
  std::vector<Extent> extents = {{0, kRows}, {1, kRows - 1}, {32'767, 32'769}};
  for (uint64_t lo : {0, 1, 63, 64, 65, 191, 192})
    for (uint64_t length : {0, 1, 7, 62, 63, 64, 65, 128, 400})
      extents.push_back({lo, lo + length});

  auto check = [&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    for (Extent rows : extents) {
      Bits kept = oldBits, expectedBits = oldBits;
      auto mapped = oldValues, expected = oldValues;
      for (uint64_t i = rows.lo; i < rows.hi; ++i) {
        expectedBits.set(i, as[i] < bs[i]);
        expected[i] = std::min(as[i], bs[i]);
      }
      kernel.run({as, bs, rows}, {kept.out(), mapped});
      ASSERT_EQ(kept.words, expectedBits.words) << describe(rows);
      ASSERT_EQ(mapped, expected) << describe(rows);
    }
  };
  forEachCpu(check);
  check(getEngine({.tileRows = 64}));
}

TEST(WriteTest, ThreadsWriteOneWordAtOnce) {
  PlanBuilder plan;
  auto bits = plan.mask("bits");
  auto value = plan.lane<uint8_t>("value");
  auto over = plan.extent("rows");
  plan.keep(bits, over);
  plan.map(value, over);
  Kernel kernel = getEngine().compile(plan.text());

  // A thread that stored a whole word or vector would undo another's write.
  uint64_t word = 0;
  std::vector<uint8_t> mapped(64);
  std::vector<std::jthread> threads;
  for (Extent rows : {Extent{0, 21}, Extent{21, 27}, Extent{27, 64}})
    threads.emplace_back([&, rows] {
      for (int round = 0; round < 20'000; ++round) {
        uint64_t pattern = round % 2 ? ~0ULL : 0;
        std::array<uint8_t, 64> values{};
        values[rows.lo] = round;
        kernel.run({Argument::mask(&pattern, 64), values, rows},
                   {Output::mask(&word, 64), mapped});
        ASSERT_EQ(std::atomic_ref(word).load() >> rows.lo & 1, pattern & 1);
        ASSERT_EQ(mapped[rows.lo], values[rows.lo]);
      }
    });
}
