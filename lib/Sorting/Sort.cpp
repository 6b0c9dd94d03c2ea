// Sorts by one word at a time, and goes on to the next only among ties.

#include "Sorting/Sort.h"

#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace segfold;

using Entry = SortWords::Entry;
using Entries = llvm::MutableArrayRef<Entry>;
using Place = SortWords::Place;

/// A stable radix sort, from the highest bits in which the words differ.
static void sortEntries(Entries entries, Entry *spare) {
  if (entries.size() <= 24) {
    for (size_t i = 1; i < entries.size(); ++i) {
      Entry entry = entries[i];
      size_t at = i;
      for (; at && entries[at - 1].word > entry.word; --at)
        entries[at] = entries[at - 1];
      entries[at] = entry;
    }
    return;
  }
  uint64_t lo = UINT64_MAX, hi = 0;
  for (const Entry &entry : entries) {
    lo = std::min(lo, entry.word);
    hi = std::max(hi, entry.word);
  }
  if (lo == hi)
    return;
  int bits = std::min(11, llvm::bit_width(entries.size()) - 1);
  int shift = std::max(0, llvm::bit_width(hi - lo) - bits);
  llvm::SmallVector<uint32_t, 258> ends(((hi - lo) >> shift) + 2);
  for (const Entry &entry : entries)
    ++ends[((entry.word - lo) >> shift) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (const Entry &entry : entries)
    spare[ends[(entry.word - lo) >> shift]++] = entry;
  std::copy_n(spare, entries.size(), entries.begin());
  for (uint32_t start = 0; uint32_t end : ends) {
    if (shift && end > start + 1)
      sortEntries(entries.slice(start, end - start), spare);
    start = end;
  }
}

/// Keeps the `wanted` least entries and those that tie with them, in order.
static Entries keepLeast(Entries entries, size_t wanted) {
  std::vector<uint64_t> heap;
  for (const Entry &entry : entries.take_front(wanted))
    heap.push_back(entry.word);
  std::ranges::make_heap(heap);
  for (const Entry &entry : entries.drop_front(wanted))
    if (entry.word < heap.front()) {
      std::ranges::pop_heap(heap);
      heap.back() = entry.word;
      std::ranges::push_heap(heap);
    }
  size_t kept = 0;
  for (uint64_t bound = heap.front(); Entry entry : entries) {
    entries[kept] = entry;
    kept += entry.word <= bound;
  }
  return entries.take_front(kept);
}

/// Calls `visit` with each run of equal words.
template <typename Visit>
static void forEachTie(Entries entries, Visit visit) {
  for (size_t first = 0, end = 0; first < entries.size(); first = end) {
    while (end < entries.size() && entries[end].word == entries[first].word)
      ++end;
    visit(entries.slice(first, end - first));
  }
}

PooledArray<uint32_t> segfold::sortRows(Ordering order, GetColumn getColumn,
                                        RowNumbers rows, uint64_t limit,
                                        arrow::MemoryPool *pool) {
  SortWords words(order, getColumn, rows, pool);
  PooledArray<Entry> all = words.listEntries(), spare(rows.size(), pool);
  PooledArray<uint32_t> sorted(std::min<uint64_t>(limit, rows.size()), pool);
  const Entry *cut = all.begin() + sorted.size();
  // A list, since long texts can tie for more steps than a stack holds.
  std::vector<std::pair<Entries, Place>> ties;
  if (!sorted.empty() && rows.size() > 1)
    ties.emplace_back(all, Place());
  while (!ties.empty()) {
    auto [entries, place] = ties.back();
    ties.pop_back();
    place.step += words.isConstant(place);
    words.fill(place, entries);
    if (size_t wanted = cut - entries.begin(); wanted < entries.size() / 16)
      entries = keepLeast(entries, wanted);
    sortEntries(entries, spare.data());
    forEachTie(entries, [&](Entries tie) {
      if (tie.size() > 1 && tie.begin() < cut)
        if (std::optional<Place> next = words.advance(place, tie[0].word))
          ties.emplace_back(tie, *next);
    });
  }
  for (auto [row, entry] : llvm::zip(sorted, all))
    row = rows[entry.index];
  return sorted;
}

PooledArray<uint32_t> segfold::sortRows(Ordering order, const Chunk &chunk,
                                        uint64_t limit,
                                        arrow::MemoryPool *pool) {
  std::vector<Column> columns = chunk.viewColumns(pool);
  return sortRows(
      order, [&](unsigned column) { return columns[column]; },
      listRows(chunk.rows, nullptr, pool), limit, pool);
}

//===----------------------------------------------------------------------===//
// Buckets
//===----------------------------------------------------------------------===//

namespace {
/// The words of all rows of a chunk.
struct ChunkWords {
  ChunkWords(Ordering order, const Chunk &chunk, arrow::MemoryPool *pool)
      : columns(chunk.viewColumns(pool)),
        rows(listRows(chunk.rows, nullptr, pool)),
        words(order, *this, rows, pool), entries(words.listEntries()) {}

  Column operator()(unsigned column) const { return columns[column]; }

  std::vector<Column> columns;
  PooledArray<uint32_t> rows;
  SortWords words;
  PooledArray<Entry> entries;
};

/// Rows that agree with some bounds on all words before a place.
struct Undecided {
  Entries rows, bounds;
  Place place;
};
} // namespace

/// Returns how many of the sorted bounds have at most this word. The steps of
/// the search are hard to predict, so they do not branch.
static size_t countUpTo(Entries bounds, uint64_t word) {
  const Entry *first = bounds.data();
  for (size_t left = bounds.size(); left > 1; left -= left / 2)
    first += (first[left / 2].word <= word) * (left / 2);
  return first - bounds.data() + (first->word <= word);
}

PooledArray<uint8_t> segfold::findBuckets(Ordering order, const Chunk &chunk,
                                          const Chunk &bounds,
                                          arrow::MemoryPool *pool) {
  ChunkWords ofRows(order, chunk, pool), ofBounds(order, bounds, pool);
  PooledArray<uint8_t> buckets(chunk.rows, pool);
  PooledArray<Entry> spare(chunk.rows, pool);
  std::vector<Undecided> open = {{ofRows.entries, ofBounds.entries, {}}};
  while (!open.empty()) {
    auto [rows, near, place] = open.back();
    open.pop_back();
    place.step +=
        ofRows.words.isConstant(place) && ofBounds.words.isConstant(place);
    ofRows.words.fill(place, rows);
    ofBounds.words.fill(place, near);
    // The rows that tie with a bound move to the front. Their word becomes the
    // count of the bounds up to them.
    size_t tied = 0;
    for (Entry row : rows) {
      size_t count = countUpTo(near, row.word);
      buckets[row.index] = near[0].index + count;
      rows[tied] = {count, row.index};
      tied += near[count - (count > 0)].word == row.word;
    }
    sortEntries(rows.take_front(tied), spare.data());
    forEachTie(rows.take_front(tied), [&](Entries tie) {
      size_t end = tie[0].word, first = end - 1;
      while (first && near[first - 1].word == near[first].word)
        --first;
      if (auto next = ofRows.words.advance(place, near[first].word))
        open.push_back({tie, near.slice(first, end - first), *next});
    });
  }
  return buckets;
}
