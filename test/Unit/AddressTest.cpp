// Tests nested addresses, run-time K, keys of any type, and gathers.

#include "Oracle.h"

using namespace segfold;
using namespace segfold::test;

constexpr size_t kAddressRows = 900;
constexpr Extent kExtent = {7, kAddressRows - 3};

using Group = std::optional<uint64_t>;

/// Returns a key if it lies in `[0, bound)`.
static Group below(std::optional<Wide> key, Wide bound) {
  return key && *key >= 0 && *key < bound ? Group(*key) : std::nullopt;
}

template <typename T>
static std::optional<Wide> lookUp(const std::vector<T> &foreign,
                                  std::optional<Wide> index) {
  Group row = below(index, foreign.size());
  return row ? std::optional<Wide>(foreign[*row]) : std::nullopt;
}

static Group pairUp(Group hi, Group lo, uint64_t stride) {
  return hi && lo ? Group(*hi * stride + *lo) : std::nullopt;
}

/// Sums row numbers, so that a row in the wrong group shows.
static void outputRowSums(PlanBuilder &plan, PlanBuilder::Address by) {
  plan.output(plan.group(Kind::SumSym, {.by = by, .over = plan.extent("rows")},
                         plan.cast<int32_t>(plan.rowNumber())));
}

static void expectGroups(const PlanBuilder &plan, List<Argument> arguments,
                         size_t groups,
                         const std::function<Group(uint64_t)> &groupOf) {
  Slots expected = foldRows(Kind::SumSym, groups, kExtent, [&](uint64_t i) {
    Group group = groupOf(i);
    return group ? std::optional(Row{*group, i}) : std::nullopt;
  });
  forEachStrategy([&](const Engine &engine) {
    EXPECT_EQ(runSinks(engine.compile(plan.text()), arguments, {groups})[0],
              expected);
  });
}

TEST(AddressTest, PairOfVias) {
  PlanBuilder plan;
  auto addVia = [&](uint64_t groups) {
    auto fk = plan.lane<int16_t>("fk");
    return plan.via(fk, plan.key(plan.lane<int8_t>("foreign"), groups));
  };
  auto hi = addVia(3);
  outputRowSums(plan, plan.pair(hi, addVia(4)));

  Random random(6);
  auto a = draw<int16_t>(kAddressRows, -2, 32, random);
  auto b = draw<int16_t>(kAddressRows, -2, 52, random);
  auto his = draw<int8_t>(30, -1, 3, random);
  auto los = draw<int8_t>(50, -1, 4, random);
  expectGroups(plan, {a, his, b, los, kExtent}, 12, [&](uint64_t i) {
    return pairUp(below(lookUp(his, a[i]), 3), below(lookUp(los, b[i]), 4), 4);
  });
}

TEST(AddressTest, ViaOfVia) {
  PlanBuilder plan;
  auto fk = plan.lane<uint32_t>("fk");
  auto middle = plan.lane<int64_t>("middle");
  auto key = plan.lane<uint16_t>("key");
  outputRowSums(plan, plan.via(fk, plan.via(middle, plan.key(key, 5))));

  Random random(7);
  // A foreign lane is not sliced, and may be longer than the rows.
  auto fks = draw<uint32_t>(kAddressRows, 0, 2'200, random);
  auto middles = draw<int64_t>(2'000, -2, 22, random);
  auto keys = draw<uint16_t>(20, 0, 5, random);
  expectGroups(plan, {fks, middles, keys, kExtent}, 5, [&](uint64_t i) {
    return below(lookUp(keys, lookUp(middles, fks[i])), 5);
  });
}

TEST(AddressTest, ViaOfPair) {
  PlanBuilder plan;
  auto fk = plan.lane<uint8_t>("fk");
  auto hi = plan.key(plan.lane<uint8_t>("hi"), 2);
  auto lo = plan.key(plan.lane<uint8_t>("lo"), 3);
  outputRowSums(plan, plan.via(fk, plan.pair(hi, lo)));

  Random random(8);
  auto fks = draw<uint8_t>(kAddressRows, 0, 45, random);
  auto his = draw<uint8_t>(40, 0, 2, random);
  auto los = draw<uint8_t>(40, 0, 3, random);
  expectGroups(plan, {fks, his, los, kExtent}, 6, [&](uint64_t i) {
    return pairUp(below(lookUp(his, fks[i]), 2), below(lookUp(los, fks[i]), 3),
                  3);
  });
}

TEST(AddressTest, PairIsComputedIn64Bits) {
  constexpr uint64_t kStride = 1 << 16;
  PlanBuilder plan;
  auto hi = plan.key(plan.lane<uint32_t>("hi"), 1ULL << 32);
  auto lo = plan.key(plan.lane<uint32_t>("lo"), kStride);
  outputRowSums(plan, plan.pair(hi, lo, 4));

  // In 32 bits, each of these high keys would give a group of the sink.
  Random random(9);
  auto his = draw<uint32_t>(kAddressRows, 0, 3, random);
  for (uint32_t &key : his)
    key *= kStride;
  auto los = draw<uint32_t>(kAddressRows, 0, 4, random);
  expectGroups(plan, {his, los, kExtent}, 4,
               [&](uint64_t i) { return pairUp(his[i], los[i], kStride); });
}

TEST(AddressTest, GroupsGivenAtRunTime) {
  PlanBuilder plan;
  auto addKey = [&] {
    auto key = plan.lane<int32_t>("key");
    return plan.key(key, plan.number("groups"));
  };
  auto hi = addKey();
  auto lo = addKey();
  outputRowSums(plan, plan.pair(hi, lo, plan.number("pairs")));

  Random random(10);
  auto his = draw<int32_t>(kAddressRows, -1, 40, random);
  auto los = draw<int32_t>(kAddressRows, -1, 8, random);
  for (auto [highs, stride, groups] : {std::array<uint64_t, 3>{1, 1, 1},
                                       {5, 3, 15},
                                       {40, 7, 100},
                                       {3, 9, 5'000}})
    expectGroups(plan, {his, highs, los, stride, groups, kExtent}, groups,
                 [&](uint64_t i) {
                   return pairUp(below(his[i], highs), below(los[i], stride),
                                 stride);
                 });
}

/// Checks keys that would fall inside the sink if truncated or zero-extended.
template <typename T>
static void expectWildKeysDropped(size_t groups) {
  PlanBuilder plan;
  outputRowSums(plan, plan.key(plan.lane<T>("key"), groups));
  Random random(11);
  std::vector<T> keys(kAddressRows);
  constexpr std::array<int64_t, 8> kOffsets = {
      0, 0, -4, 128, 1 << 16, 1L << 31, 1L << 32, kLeast<int64_t>};
  for (T &key : keys)
    key = static_cast<T>(kOffsets[random() % 8] + random() % 4);
  expectGroups(plan, {keys, kExtent}, groups,
               [&](uint64_t i) { return below(keys[i], groups); });
}

TEST(AddressTest, NarrowKeysWithMoreGroupsThanTheirTypeHolds) {
  expectWildKeysDropped<int8_t>(300);
  expectWildKeysDropped<uint8_t>(256);
  expectWildKeysDropped<int16_t>(70'000);
}

TEST(AddressTest, WideKeysAreNotTruncated) {
  expectWildKeysDropped<int32_t>(3);
  expectWildKeysDropped<int64_t>(3);
}

/// Checks every value of a foreign key, against tables around its type's range.
template <typename T>
static void expectDanglingKeysDropped() {
  PlanBuilder plan;
  auto fk = plan.lane<T>("fk");
  auto by = plan.via(fk, plan.key(plan.lane<uint8_t>("foreign"), 5));
  auto where = plan.mask("keep");
  plan.output(plan.group(Kind::SumSym, {by, where, plan.extent("rows")},
                         plan.cast<int32_t>(plan.rowNumber())));
  std::vector<T> keys;
  Bits keep(kAddressRows);
  for (size_t row = 0; row < kAddressRows; ++row) {
    keys.push_back(static_cast<T>(row));
    keep.set(row, row % 7);
  }
  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(plan.text());
    Random random(3);
    for (size_t size : {0, 1, 127, 128, 129, 255, 256, 257}) {
      auto foreign = draw<uint8_t>(size, 0, 4, random);
      Slots expected = foldRows(Kind::SumSym, 5, kExtent, [&](uint64_t i) {
        Group group = below(lookUp(foreign, keys[i]), 5);
        return group && keep[i] ? std::optional(Row{*group, i}) : std::nullopt;
      });
      EXPECT_EQ(runSinks(kernel, {keys, foreign, keep.in(), kExtent}, {5})[0],
                expected)
          << size;
    }
  });
}

TEST(AddressTest, ForeignTablesMayBeLongerThanTheirKeysReach) {
  expectDanglingKeysDropped<int8_t>();
  expectDanglingKeysDropped<uint8_t>();
}

TEST(AddressTest, GathersServeAsFilterKeyAndValue) {
  PlanBuilder plan;
  auto fk = plan.lane<int64_t>("fk");
  auto where = plan.gather(plan.mask("open"), fk);
  auto key = plan.gather(plan.lane<uint8_t>("kind"), fk);
  auto value = plan.gather(plan.lane<int32_t>("seats"), fk);
  auto rows = plan.extent("rows");
  plan.output(plan.group(Kind::Sum, {plan.key(key, 3), where, rows}, value));
  plan.output(
      plan.group(Kind::Count, {plan.key(key, 3), plan.bitNot(where), rows}));

  Random random(12);
  auto fks = draw<int64_t>(kAddressRows, -5, 140, random);
  for (size_t i = 0; i < kAddressRows; i += 9)
    fks[i] += 1L << 32;
  Bits open(130, 0.6, random);
  auto kinds = draw<uint8_t>(120, 0, 3, random);
  auto seats = drawExtreme<int32_t>(110, random);
  auto readIf = [&](bool wanted) {
    return [&, wanted](uint64_t i) -> std::optional<Row> {
      if ((below(fks[i], open.rows) && open[fks[i]]) != wanted)
        return std::nullopt;
      return Row{static_cast<uint64_t>(lookUp(kinds, fks[i]).value_or(0)),
                 lookUp(seats, fks[i]).value_or(0)};
    };
  };
  std::vector<Slots> expected = {
      foldRows(Kind::Sum, 3, kExtent, readIf(true)),
      foldRows(Kind::Count, 3, kExtent, readIf(false))};
  forEachStrategy([&](const Engine &engine) {
    EXPECT_EQ(runSinks(engine.compile(plan.text()),
                       {fks, open.in(), kinds, seats, kExtent}, {3, 3}),
              expected);
  });
}
