// Tests selecting ranks from merged lists, beside a sort.

#include "Grouping/WordList.h"
#include "Sorting/RankSelector.h"

#include <gtest/gtest.h>

#include <random>

using namespace segfold;

/// Gives the word of a row.
using MakeWord = std::function<uint64_t(uint64_t)>;

static void checkRanks(uint64_t count, const MakeWord &make) {
  RunOptions options;
  Workspace workspace(options);
  BlockArena arena(workspace);
  RecordType record = WordList::getRecordType();
  std::array<WordList, 3> parts;
  WordList whole;
  record.seed(parts.data(), parts.size());
  record.seed(&whole, 1);
  std::vector<uint64_t> sorted;
  for (uint64_t row = 0; row < count; ++row)
    parts[row < count / 5 ? 0 : 2].append(sorted.emplace_back(make(row)),
                                          arena);
  parts[1].appendNull();
  std::ranges::sort(sorted);
  record.merge(&whole, parts.data(), std::array<uint32_t, 3>().data(), 3);
  EXPECT_EQ(whole.countRows(), count + 1);

  llvm::SmallVector<llvm::ArrayRef<uint64_t>> blocks;
  whole.listBlocks(blocks);
  RankSelector selector;
  for (uint64_t steps : {1, 2, 7, 40}) {
    std::vector<uint64_t> ranks = {count / 2}, want;
    for (uint64_t step = 0; step <= steps; ++step)
      ranks.push_back((count - 1) * step / steps);
    std::ranges::sort(ranks);
    for (uint64_t rank : ranks)
      want.push_back(sorted[rank]);
    selector.select(blocks, count, ranks);
    EXPECT_EQ(ranks, want) << count << " words in " << steps << " steps";
  }
}

TEST(SelectionTest, AnyOrderAndAnyRepeats) {
  std::mt19937_64 random(18);
  const std::vector<MakeWord> shapes = {
      [&](uint64_t) { return random(); },
      [&](uint64_t) { return random() % 3 * (UINT64_MAX / 2); },
      [](uint64_t) { return UINT64_MAX; }, [](uint64_t row) { return row; },
      [](uint64_t row) { return ~row; },
      // With 8,000 rows, a sample sees only one of these values.
      [](uint64_t row) { return row % 41; }};
  for (uint64_t count : {1, 2, 9, 256, 257, 8'000, 30'000})
    for (const MakeWord &make : shapes)
      checkRanks(count, make);
}
