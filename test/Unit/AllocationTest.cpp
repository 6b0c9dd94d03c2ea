// Tests that a raw call allocates nothing.

#include "Allocations.h"
#include "Support.h"

using namespace segfold;
using namespace segfold::test;

TEST(AllocationTest, TheCounterSeesAllocations) {
  Slots slots;
  EXPECT_EQ(countAllocations([&] { slots.resize(100); }), 1U);
}

TEST(AllocationTest, NoCallAllocatesEvenTheFirst) {
  PlanBuilder plan;
  auto where = plan.mask("keep");
  auto key = plan.lane<uint32_t>("key");
  auto value = plan.lane<int32_t>("value");
  auto rows = plan.extent("rows");
  plan.output(plan.group(Kind::SumSym, {plan.key(key, 4), where, rows}, value));
  plan.map(value, rows);

  Random random(4);
  constexpr size_t kRows = 70'001;
  Bits keep(kRows, 0.5, random);
  auto keys = draw<uint32_t>(kRows, 0, 4, random);
  auto values = drawExtreme<int32_t>(kRows, random), mapped = values;
  Slots sums(4), part(4);
  std::vector<uint32_t> map = {3, 2, 1, 0};
  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    Extent extent = {3, kRows};
    EXPECT_EQ(countAllocations([&] {
                kernel.run({keep.in(), keys, values, extent}, {sums, mapped});
                kernel.seed(0, part);
                kernel.accumulate({keep.in(), keys, values, extent},
                                  {part, mapped});
                kernel.merge(0, sums, part);
                kernel.merge(0, sums, part, map);
                kernel.finalize(0, sums, part);
              }),
              0U);
  });
}

TEST(AllocationTest, ManyArgumentsAllocateNothing) {
  constexpr int64_t kLanes = 100;
  std::vector<int32_t> ones(10, 1);
  PlanBuilder plan;
  auto total = plan.constant<int32_t>(0);
  for (int64_t i = 0; i < kLanes; ++i)
    total = plan.add(total, plan.lane<int32_t>("lane"));
  plan.output(plan.group(Kind::Sum, {.over = plan.extent("rows")}, total));
  Kernel kernel = getEngine().compile(plan.text());

  std::vector<Argument> arguments(kLanes, ones);
  arguments.emplace_back(Extent{0, 10});
  Slots sum(1);
  EXPECT_EQ(countAllocations([&] { kernel.run(arguments, {sum}); }), 0U);
  EXPECT_EQ(sum, Slots{10 * kLanes});
}
