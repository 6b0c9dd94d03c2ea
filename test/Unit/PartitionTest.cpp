// Tests that the whole equals the oracle and the merged parts, however cut.

#include "Oracle.h"

#include <algorithm>
#include <set>

using namespace segfold;
using namespace segfold::test;

namespace {
enum class Form { Lane, Via, Pair };
enum class Drop { Filter, Group, ForeignKey, Stride };

/// Few enough groups for every strategy to serve them.
constexpr uint32_t kPartitionGroups = 7;
constexpr uint32_t kEmptyGroup = 4;
constexpr uint32_t kLoneGroup = 5;
constexpr uint32_t kStride = 3;
/// Past two of the widest tiles, and ending inside a word.
constexpr uint64_t kPartitionRows = 2 * 32'768 + 1'237;
constexpr uint64_t kLoneRow = 700;

/// Rows for one form of address. `first` is the key, the foreign key or the
/// high key, and `second` is the foreign lane or the low key.
struct Data {
  explicit Data(Form form);

  /// Returns why a row is dropped, or else sets `group`.
  std::optional<Drop> place(uint64_t row, uint64_t &group) const;
  std::optional<Row> read(uint64_t row) const;
  std::string getPlan(bool scatters = false, uint64_t stride = 4) const;
  std::vector<Slots> run(const Kernel &kernel, Extent rows) const;

  Form form;
  Random random{1};
  Bits keep{kPartitionRows};
  std::vector<int32_t> value = drawExtreme<int32_t>(kPartitionRows, random);
  std::vector<uint32_t> first, second;
};

struct PartitionRecord {
  int32_t value;
  uint32_t first, second;
};

using Cuts = std::vector<uint64_t>;
using Sinks = std::vector<Slots>;
} // namespace

Data::Data(Form form)
    : form(form), first(kPartitionRows), second(kPartitionRows) {
  // Stretches of each density reach each of a kernel's paths.
  constexpr std::array kPercents = {60U, 100U, 2U, 0U, 30U, 95U};
  for (uint64_t row = 0; row < kPartitionRows; ++row)
    keep.set(row, random() % 100 < kPercents[row / 2'900 % kPercents.size()]);
  keep.set(kLoneRow, true);

  if (form == Form::Via)
    second = {3, 0, 9, 6, 1, kPartitionGroups, 2, kLoneGroup, ~0U, 0, 6};
  uint32_t bound = form == Form::Pair ? 4 : 13;
  auto drawKey = [&] {
    return static_cast<uint32_t>(random() % 50 ? random() % bound : random());
  };
  for (uint64_t row = 0; row < kPartitionRows; ++row) {
    uint64_t group = 0;
    auto isWanted = [&] {
      std::optional<Drop> drop = place(row, group);
      if (row == kLoneRow)
        return !drop && group == kLoneGroup;
      return drop || (group != kLoneGroup && group != kEmptyGroup);
    };
    do {
      first[row] = drawKey();
      if (form == Form::Pair)
        second[row] = drawKey();
    } while (!isWanted());
  }
}

std::optional<Drop> Data::place(uint64_t row, uint64_t &group) const {
  if (!keep[row])
    return Drop::Filter;
  group = first[row];
  if (form == Form::Via) {
    if (first[row] >= second.size())
      return Drop::ForeignKey;
    group = second[first[row]];
  } else if (form == Form::Pair) {
    if (second[row] >= kStride)
      return Drop::Stride;
    group = uint64_t{first[row]} * kStride + second[row];
  }
  return group >= kPartitionGroups ? std::optional(Drop::Group) : std::nullopt;
}

std::optional<Row> Data::read(uint64_t row) const {
  uint64_t group = 0;
  if (place(row, group))
    return std::nullopt;
  return Row{group, value[row]};
}

std::string Data::getPlan(bool scatters, uint64_t stride) const {
  PlanBuilder plan;
  auto where = plan.mask("keep");
  auto values = plan.field<int32_t>("value", stride);
  auto a = plan.field<uint32_t>("first", stride);
  auto b = plan.field<uint32_t>("second", stride);
  auto by =
      form == Form::Lane ? plan.key(a, kPartitionGroups)
      : form == Form::Via
          ? plan.via(a, plan.key(b, kPartitionGroups))
          : plan.pair(plan.key(a, 3), plan.key(b, kStride), kPartitionGroups);
  PlanBuilder::Selection rows = {by, where, plan.extent("rows")};
  if (scatters)
    plan.output(plan.group(Kind::Scatter, rows));
  else
    outputFiveKinds(plan, rows, values);
  return plan.text();
}

Sinks Data::run(const Kernel &kernel, Extent rows) const {
  return runSinks(kernel, {keep.in(), value, first, second, rows},
                  std::vector<size_t>(kFiveKinds.size(), kPartitionGroups));
}

static const Data &getData(Form form) {
  static const std::array data = {Data(Form::Lane), Data(Form::Via),
                                  Data(Form::Pair)};
  return data[static_cast<size_t>(form)];
}

/// Returns lists of the boundaries between parts, from 0 to `kPartitionRows`.
static std::vector<Cuts> getCuts(uint64_t tile) {
  std::vector<Cuts> lists = {
      {1, 37, 38, 63, 65, 1'001, 40'007, kPartitionRows - 1},
      {64, 128, 4'096, kPartitionRows / 64 * 64},
      {tile - 1, tile, tile + 1, 2 * tile},
      {0, 0, 100, 100, 128, 128, kPartitionRows, kPartitionRows},
  };
  Random random(tile);
  for (size_t count : {1, 4, 16})
    lists.push_back(draw<uint64_t>(count, 0, kPartitionRows, random));
  for (Cuts &cuts : lists) {
    cuts.insert(cuts.end(), {0, kPartitionRows});
    std::ranges::sort(cuts);
  }
  return lists;
}

static Sinks merge(const Kernel &kernel, Sinks into, const Sinks &from) {
  for (size_t output = 0; output < into.size(); ++output)
    kernel.merge(output, into[output], from[output]);
  return into;
}

static Sinks mergeInOrder(const Kernel &kernel, std::span<const Sinks> parts) {
  Sinks total = parts.front();
  for (const Sinks &part : parts.subspan(1))
    total = merge(kernel, total, part);
  return total;
}

static Sinks mergeAsTree(const Kernel &kernel, std::span<const Sinks> parts) {
  if (parts.size() == 1)
    return parts.front();
  size_t half = parts.size() / 2;
  return merge(kernel, mergeAsTree(kernel, parts.first(half)),
               mergeAsTree(kernel, parts.subspan(half)));
}

static void expectEveryOrderGives(const Sinks &whole, const Kernel &kernel,
                                  std::vector<Sinks> parts) {
  EXPECT_EQ(mergeInOrder(kernel, parts), whole) << "forwards";
  EXPECT_EQ(mergeAsTree(kernel, parts), whole) << "as a tree";
  std::ranges::reverse(parts);
  EXPECT_EQ(mergeInOrder(kernel, parts), whole) << "backwards";
  std::ranges::reverse(parts);
  for (size_t turn = 1; turn < parts.size(); ++turn) {
    std::ranges::rotate(parts, parts.begin() + 1);
    EXPECT_EQ(mergeInOrder(kernel, parts), whole) << "rotated by " << turn;
  }
  std::ranges::shuffle(parts, Random(parts.size()));
  EXPECT_EQ(mergeInOrder(kernel, parts), whole) << "shuffled";
}

static std::string getFormName(Form form) {
  return std::array{"Lane", "Via", "Pair"}[static_cast<size_t>(form)];
}

namespace {
/// What the oracle says of each part of one list of cuts.
struct Partition {
  Cuts cuts;
  std::vector<Sinks> parts;
};

class PartitionTest : public testing::TestWithParam<Form> {
protected:
  Sinks fold(Extent rows) const {
    return foldFiveKinds(kPartitionGroups, rows,
                         [&](uint64_t row) { return data.read(row); });
  }

  std::vector<Partition> getPartitions(unsigned tile) const {
    std::vector<Partition> partitions;
    for (const Cuts &cuts : getCuts(tile)) {
      partitions.push_back({cuts, {}});
      for (size_t i = 0; i + 1 < cuts.size(); ++i)
        partitions.back().parts.push_back(fold({cuts[i], cuts[i + 1]}));
    }
    return partitions;
  }

  const Data &data = getData(GetParam());
};
} // namespace

INSTANTIATE_TEST_SUITE_P(, PartitionTest,
                         testing::Values(Form::Lane, Form::Via, Form::Pair),
                         [](const auto &info) {
                           return getFormName(info.param);
                         });

TEST_P(PartitionTest, WholeEqualsOracleAndMergedParts) {
  Sinks whole = fold({0, kPartitionRows});
  std::map<unsigned, std::vector<Partition>> partitions;
  for (const EngineOptions &options : getEveryConfiguration()) {
    SCOPED_TRACE(describe(options));
    Kernel kernel = getEngine(options).compile(data.getPlan());
    ASSERT_EQ(data.run(kernel, {0, kPartitionRows}), whole);

    if (!partitions.contains(options.tileRows))
      partitions[options.tileRows] = getPartitions(options.tileRows);
    for (const auto &[cuts, expected] : partitions[options.tileRows]) {
      SCOPED_TRACE(testing::PrintToString(cuts));
      std::vector<Sinks> parts;
      for (size_t i = 0; i + 1 < cuts.size(); ++i)
        parts.push_back(data.run(kernel, {cuts[i], cuts[i + 1]}));
      ASSERT_EQ(parts, expected);
      expectEveryOrderGives(whole, kernel, parts);
    }
  }
}

// Were a strategy to fall back on another, the test above would not cover it.
TEST_P(PartitionTest, EachStrategyAndTileWidthGivesOtherCode) {
  std::set<std::string> codes;
  for (const char *strategy : kStrategies)
    for (unsigned tile : {128U, 32'768U})
      codes.insert(getEngine({.tileRows = tile, .strategy = strategy})
                       .emit(data.getPlan(), EmitStage::Vector));
  EXPECT_EQ(codes.size(), 2 * kStrategies.size());
}

TEST_P(PartitionTest, ScatteredBitsAreTheGroupsWithRows) {
  auto getBits = [&](Extent rows) {
    uint64_t bits = 0;
    for (size_t group = 0; int64_t count : Slots(fold(rows)[0]))
      bits |= uint64_t{count > 0} << group++;
    return bits;
  };
  // A short part leaves some groups out.
  const Cuts cuts = {
      0, 3, 3, 70, kLoneRow, kLoneRow + 1, 8'000, 32'769, kPartitionRows};
  std::vector<uint64_t> expected;
  for (size_t i = 0; i + 1 < cuts.size(); ++i)
    expected.push_back(getBits({cuts[i], cuts[i + 1]}));
  uint64_t whole = getBits({0, kPartitionRows});

  forEveryConfiguration([&](const Engine &engine) {
    Kernel kernel = engine.compile(data.getPlan(/*scatters=*/true));
    uint64_t merged = 0;
    for (size_t i = 0; i + 1 < cuts.size(); ++i) {
      uint64_t part = ~uint64_t{0};
      kernel.run({data.keep.in(), data.value, data.first, data.second,
                  Extent{cuts[i], cuts[i + 1]}},
                 {Output::mask(&part, kPartitionGroups)});
      ASSERT_EQ(part, expected[i]) << cuts[i];
      kernel.merge(0, Output::mask(&merged, kPartitionGroups),
                   Argument::mask(&part, kPartitionGroups));
    }
    EXPECT_EQ(merged, whole);
  });
}

TEST_P(PartitionTest, FieldsOfRecordsFoldAsLanesDo) {
  std::vector<PartitionRecord> records(kPartitionRows);
  for (size_t row = 0; row < kPartitionRows; ++row)
    records[row] = {data.value[row], data.first[row],
                    row < data.second.size() ? data.second[row] : 0};
  std::span seconds = std::span(records).first(data.second.size());
  Sinks whole = fold({0, kPartitionRows});
  Cuts cuts = getCuts(128).front();

  forEveryConfiguration([&](const Engine &engine) {
    Kernel kernel = engine.compile(
        data.getPlan(/*scatters=*/false, sizeof(PartitionRecord)));
    std::vector<Sinks> parts;
    for (size_t i = 0; i + 1 < cuts.size(); ++i)
      parts.push_back(runSinks(
          kernel,
          {data.keep.in(), Argument::field(records, &PartitionRecord::value),
           Argument::field(records, &PartitionRecord::first),
           Argument::field(seconds, &PartitionRecord::second),
           Extent{cuts[i], cuts[i + 1]}},
          std::vector<size_t>(kFiveKinds.size(), kPartitionGroups)));
    EXPECT_EQ(mergeAsTree(kernel, parts), whole);
  });
}

TEST_P(PartitionTest, DataHasGroupsInTwoPartsInOneAndInNone) {
  for (unsigned tile : {128U, 32'768U})
    for (const auto &[cuts, parts] : getPartitions(tile)) {
      auto countPartsWith = [&](size_t group) {
        return std::ranges::count_if(
            parts, [&](const Sinks &part) { return part[0][group] > 0; });
      };
      SCOPED_TRACE(testing::PrintToString(cuts));
      EXPECT_GE(countPartsWith(0), 2);
      EXPECT_EQ(countPartsWith(kLoneGroup), 1);
      EXPECT_EQ(countPartsWith(kEmptyGroup), 0);
    }
}

TEST_P(PartitionTest, DataHasACutThroughALiveWord) {
  auto isLive = [&](Extent rows) {
    return fold(rows)[0] != Slots(kPartitionGroups);
  };
  EXPECT_TRUE(std::ranges::any_of(getCuts(128).front(), [&](uint64_t cut) {
    uint64_t word = cut / 64 * 64;
    return isLive({word, cut}) &&
           isLive({cut, std::min(word + 64, kPartitionRows)});
  }));
}

TEST_P(PartitionTest, DataHasEachKindOfDroppedRow) {
  std::set<Drop> expected = {Drop::Filter, Drop::Group}, seen;
  if (GetParam() != Form::Lane)
    expected.insert(GetParam() == Form::Via ? Drop::ForeignKey : Drop::Stride);
  for (uint64_t row = 0, group = 0; row < kPartitionRows; ++row)
    if (std::optional<Drop> drop = data.place(row, group))
      seen.insert(*drop);
  EXPECT_EQ(seen, expected);
}
