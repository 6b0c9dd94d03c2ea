// Selects as Floyd and Rivest do: a sample gives two words that almost surely
// enclose the wanted ones, and one pass keeps the few between those.

#include "Sorting/RankSelector.h"

#include <cmath>

using namespace segfold;

using Words = llvm::MutableArrayRef<uint64_t>;

/// Up to this, a sample would not pay.
constexpr uint64_t kFewWords = 256;
/// Past so many passes, it is quicker to copy all words once.
constexpr size_t kMostPasses = 12;

/// Moves the words that pass a test to the front, and counts them. The test is
/// hard to predict, so this does not branch on it.
template <typename Test>
static size_t partitionWords(Words words, Test passes) {
  uint64_t *front = words.data();
  for (uint64_t &place : words) {
    uint64_t word = place;
    place = *front;
    *front = word;
    front += passes(word);
  }
  return front - words.data();
}

/// Reorders the words, and replaces each rank, counted from `base`, by its
/// word.
static void selectInPlace(Words words, Words ranks, uint64_t base,
                          unsigned depth = 64) {
  if (ranks.empty())
    return;
  // Words in an unlucky order must not take quadratic time.
  if (words.size() < 8 || !depth) {
    std::ranges::sort(words);
    for (uint64_t &rank : ranks)
      rank = words[rank - base];
    return;
  }
  auto [lo, hi] = std::minmax(words.front(), words.back());
  uint64_t pivot = std::clamp(words[words.size() / 2], lo, hi);
  size_t less = partitionWords(words, [&](uint64_t x) { return x < pivot; });
  // Setting the equal ones apart ensures progress.
  size_t end =
      less ? less
           : partitionWords(words, [&](uint64_t x) { return x == pivot; });
  size_t before = std::ranges::lower_bound(ranks, base + end) - ranks.begin();
  if (less)
    selectInPlace(words.take_front(end), ranks.take_front(before), base,
                  depth - 1);
  else
    llvm::fill(ranks.take_front(before), pivot);
  selectInPlace(words.drop_front(end), ranks.drop_front(before), base + end,
                depth - 1);
}

void RankSelector::keepAll(Blocks blocks) {
  kept.clear();
  for (llvm::ArrayRef<uint64_t> block : blocks)
    llvm::append_range(kept, block);
}

uint64_t RankSelector::keepBetween(Blocks blocks, uint64_t lo, uint64_t hi) {
  uint64_t below = 0;
  kept.clear();
  for (llvm::ArrayRef<uint64_t> block : blocks) {
    spare.resize(std::max(spare.size(), block.size()));
    uint64_t *next = spare.data();
    for (uint64_t word : block) {
      below += word < lo;
      *next = word;
      next += word - lo <= hi - lo;
    }
    kept.insert(kept.end(), spare.data(), next);
  }
  return below;
}

void RankSelector::selectClose(Blocks blocks, uint64_t count, Words ranks) {
  auto stride = static_cast<uint64_t>(2 * std::cbrt(count)) | 1;
  sample.clear();
  uint64_t place = stride / 2;
  for (llvm::ArrayRef<uint64_t> block : blocks) {
    for (; place < block.size(); place += stride)
      sample.push_back(block[place]);
    place -= block.size();
  }
  // A rank in the sample has at most half its root as standard deviation.
  auto margin =
      static_cast<uint64_t>(std::sqrt(sample.size()) *
                            std::log2(static_cast<double>(count)) / 8) +
      1;
  uint64_t first = ranks.front() / stride,
           last = ranks.back() / stride + margin;
  std::array ends = {first - std::min(first, margin),
                     std::min<uint64_t>(last, sample.size() - 1)};
  selectInPlace(sample, ends, 0);
  uint64_t below = keepBetween(blocks, first > margin ? ends[0] : 0,
                               last < sample.size() ? ends[1] : UINT64_MAX);
  if (below > ranks.front() || below + kept.size() <= ranks.back()) {
    keepAll(blocks);
    below = 0;
  }
  selectInPlace(kept, ranks, below);
}

void RankSelector::select(Blocks blocks, uint64_t count, Words ranks) {
  llvm::SmallVector<Words, 4> passes;
  for (uint64_t &rank : ranks)
    if (!passes.empty() && rank <= passes.back().front() + 1)
      passes.back() = {passes.back().data(), &rank + 1};
    else
      passes.emplace_back(rank);
  if (count > kFewWords && passes.size() <= kMostPasses) {
    for (Words close : passes)
      selectClose(blocks, count, close);
    return;
  }
  keepAll(blocks);
  selectInPlace(kept, ranks, 0);
}
