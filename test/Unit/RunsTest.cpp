// Tests that runs count a sorted key's distinct values, however it is cut.

#include "Support.h"

#include <algorithm>
#include <set>

using namespace segfold;
using namespace segfold::test;

namespace {
/// Has the runs of all selected rows, and of those in each of three groups.
template <typename T>
struct SortedRows {
  static constexpr uint64_t kRows = 32'768 + 2'111;

  SortedRows() {
    // Stretches of each density and run length reach each of a kernel's paths.
    constexpr std::array kPercents = {100U, 2U, 50U, 0U, 20U};
    constexpr std::array kLengths = {1U, 3U, 200U};
    T key = std::is_signed_v<T> ? -9'000 : kGreatest<T> / 2 - 9'000;
    for (uint64_t row = 0; row < kRows; ++row) {
      keep.set(row, random() % 100 < kPercents[row / 1'500 % kPercents.size()]);
      keys.push_back(key +=
                     random() % kLengths[row / 700 % kLengths.size()] == 0);
    }
  }

  static std::string getPlan() {
    PlanBuilder plan;
    auto where = plan.mask("keep");
    auto key = plan.lane<T>("key");
    auto by = plan.key(plan.lane<uint8_t>("group"), 3);
    auto rows = plan.extent("rows");
    plan.output(plan.group(Kind::Runs, {.where = where, .over = rows}, key));
    plan.output(plan.group(Kind::Runs, {by, where, rows}, key));
    // These share the filter and the address, and need no order.
    plan.output(plan.group(Kind::Count, {by, where, rows}));
    return plan.text();
  }

  std::vector<Slots> run(const Kernel &kernel, Extent rows) const {
    return runSinks(kernel, {keep.in(), keys, groups, rows}, {3, 9, 3});
  }

  /// Returns the slot of one group, or of all.
  Slots count(Extent rows, std::optional<uint8_t> group) const {
    std::set<T> seen;
    for (uint64_t row = rows.lo; row < rows.hi; ++row)
      if (keep[row] && groups[row] == group.value_or(groups[row]))
        seen.insert(keys[row]);
    if (seen.empty())
      return {0, 0, 0};
    return {std::ssize(seen), static_cast<int64_t>(*seen.begin()),
            static_cast<int64_t>(*seen.rbegin())};
  }

  std::pair<Slots, Slots> expect(Extent rows) const {
    Slots byGroup;
    for (uint8_t group = 0; group < 3; ++group)
      std::ranges::copy(count(rows, group), std::back_inserter(byGroup));
    return {count(rows, std::nullopt), byGroup};
  }

  Random random{5};
  Bits keep{kRows};
  std::vector<T> keys;
  std::vector<uint8_t> groups = draw<uint8_t>(kRows, 0, 3, random);
};
} // namespace

template <typename T>
static void expectMendedParts(const SortedRows<T> &data, const Engine &engine,
                              const std::pair<Slots, Slots> &whole) {
  Kernel kernel = engine.compile(data.getPlan());
  std::vector<Slots> all = data.run(kernel, {0, data.kRows});
  ASSERT_EQ(std::pair(all[0], all[1]), whole);

  std::vector<uint64_t> cuts = {0,     0,     1,     64,     1'450,
                                1'451, 4'600, 4'700, 32'768, data.kRows};
  std::vector<std::vector<Slots>> parts;
  for (size_t i = 0; i + 1 < cuts.size(); ++i)
    parts.push_back(data.run(kernel, {cuts[i], cuts[i + 1]}));
  // Any two neighbours merge, whichever is first.
  for (Random random(7); parts.size() > 1;) {
    auto left =
        parts.begin() + static_cast<int64_t>(random() % (parts.size() - 1));
    if (random() % 2)
      std::swap(left[0], left[1]);
    kernel.mergeUnkeyed(0, left[0][0], left[1][0]);
    kernel.merge(1, left[0][1], left[1][1]);
    parts.erase(left + 1);
  }
  EXPECT_EQ(std::pair(parts[0][0], parts[0][1]), whole);
}

TEST(RunsTest, WholeEqualsOracleAndMergedParts) {
  SortedRows<int32_t> data;
  ASSERT_TRUE(data.keep[1'449] && data.keep[1'450] &&
              data.keys[1'449] == data.keys[1'450]);
  auto whole = data.expect({0, data.kRows});
  forEveryConfiguration(
      [&](const Engine &engine) { expectMendedParts(data, engine, whole); });
}

TEST(RunsTest, UnsignedKeysMayCrossTheSignBit) {
  SortedRows<uint64_t> data;
  ASSERT_TRUE(data.keys.front() >> 63 < data.keys.back() >> 63);
  auto whole = data.expect({0, data.kRows});
  forEachStrategy(
      [&](const Engine &engine) { expectMendedParts(data, engine, whole); });
}

TEST(RunsTest, KeysMayDescendAndOtherRowsMayHoldAnything) {
  SortedRows<int16_t> data;
  for (bool descends : {false, true}) {
    for (uint64_t row = 0; row < data.kRows; ++row)
      data.keys[row] = static_cast<int16_t>(!data.keep[row] ? data.random()
                                            : descends      ? -data.keys[row]
                                                            : data.keys[row]);
    auto whole = data.expect({0, data.kRows});
    forEachStrategy(
        [&](const Engine &engine) { expectMendedParts(data, engine, whole); });
  }
}

TEST(RunsTest, NoCountComesFromKeysOrPartsOutOfOrder) {
  SortedRows<int32_t> data;
  Slots value = {99};
  forEachStrategy([&](const Engine &engine) {
    Kernel kernel = engine.compile(data.getPlan());
    Slots ends = data.run(kernel, {0, 100})[0];
    kernel.mergeUnkeyed(0, ends, data.run(kernel, {200, 300})[0]);
    EXPECT_EQ(ends[0], 200);
    kernel.mergeUnkeyed(0, ends, data.run(kernel, {100, 200})[0]);
    kernel.mergeUnkeyed(0, ends, data.run(kernel, {300, 400})[0]);
    EXPECT_EQ(ends[0], -1);

    std::swap(data.keys[10], data.keys[20]);
    Slots slot = data.run(kernel, {0, data.kRows})[0];
    std::swap(data.keys[10], data.keys[20]);
    EXPECT_TRUE(refuses(
        ErrorCode::InvalidArgument, [&] { kernel.finalize(0, slot, value); },
        "not sorted"));
    EXPECT_EQ(value, Slots{99});
  });
}
