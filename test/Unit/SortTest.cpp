// Tests sorting on several threads and past the memory, beside a stable sort.

#include "Columns/ArrowErrors.h"
#include "Sorting/SortChunks.h"

#include <arrow/api.h>

#include <gtest/gtest.h>

#include <numeric>
#include <random>

using namespace segfold;

using Texts = std::vector<std::optional<std::string>>;

/// Many tie, or differ only in their length, in a zero byte, or far in.
static Texts makeTexts(size_t count, size_t prefix) {
  std::mt19937 random(count);
  Texts texts(count);
  for (std::optional<std::string> &text : texts) {
    if (random() % 20 == 0)
      continue;
    text.emplace(random() % 2 ? prefix : random() % 9, 'a');
    for (size_t more = random() % 4; more; --more)
      text->push_back(std::array{'\0', 'a', '\xFF'}[random() % 3]);
  }
  return texts;
}

/// Each row has its number, and then its text.
static HeldChunks holdTexts(const Texts &texts, Workspace &workspace) {
  HeldChunks chunks;
  for (size_t first = 0, step = texts.size() / 20; first < texts.size();
       first += step) {
    arrow::UInt64Builder numbers;
    arrow::LargeBinaryBuilder bytes;
    for (size_t row = first; row < first + step; ++row) {
      check(numbers.Append(row));
      const std::optional<std::string> &text = texts[row];
      check(text ? bytes.Append(*text) : bytes.AppendNull());
    }
    chunks.emplace_back(
        Chunk{static_cast<int64_t>(step),
              {check(numbers.Finish())->data(), check(bytes.Finish())->data()}},
        workspace);
  }
  return chunks;
}

static void expectStableOrder(const Texts &texts, bool isDescending,
                              uint64_t limit, const RunOptions &options) {
  std::vector<uint64_t> expected(texts.size()), sorted;
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, [&](uint64_t a, uint64_t b) {
    return isDescending ? texts[b] < texts[a] : texts[a] < texts[b];
  });
  expected.resize(std::min(limit, expected.size()));

  Workspace workspace(options);
  Subplan::Order term{
      .column = 1, .isDescending = isDescending, .nullsFirst = !isDescending};
  for (const HeldChunk &held :
       sortChunks(holdTexts(texts, workspace), term, limit, 1, workspace)) {
    Chunk chunk = held.read(arrow::default_memory_pool());
    ASSERT_EQ(chunk.columns.size(), 1U);
    std::copy_n(chunk.columns[0]->GetValues<uint64_t>(1), chunk.rows,
                std::back_inserter(sorted));
  }
  EXPECT_EQ(sorted, expected);
}

TEST(SortTest, FewRowsAndTheirFirst) {
  for (uint64_t limit : {0, 1, 10, 1'999, 5'000})
    for (bool isDescending : {false, true})
      expectStableOrder(makeTexts(2'000, 14), isDescending, limit, {});
}

TEST(SortTest, BucketsOnSeveralThreads) {
  Texts texts = makeTexts(70'000, 14);
  expectStableOrder(texts, false, UINT64_MAX, {.threads = 4});
  expectStableOrder(texts, true, 33'333, {.threads = 4, .memory = 1});
}

TEST(SortTest, BucketsPastTheMemoryAreSortedAgain) {
  expectStableOrder(makeTexts(200, 100'000), true, 150,
                    {.threads = 2, .memory = 1});
}

TEST(SortTest, ItStopsWhenCancelled) {
  std::stop_source source;
  int polls = 0;
  RunOptions options{.threads = 1, .cancellation = source.get_token()};
  options.progress = [&](uint64_t) {
    if (++polls == 4)
      source.request_stop();
  };
  Workspace workspace(options);
  HeldChunks chunks = holdTexts(makeTexts(70'000, 14), workspace);
  EXPECT_THROW(sortChunks(chunks, Subplan::Order{1}, UINT64_MAX, 1, workspace),
               Error);
  EXPECT_EQ(polls, 4);
}
