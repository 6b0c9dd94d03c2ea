// Looks up a block of rows at a time in a `LabelSet`.

#ifndef SEGFOLD_COLUMNS_LABELLOOKUP_H
#define SEGFOLD_COLUMNS_LABELLOOKUP_H

#include "Columns/Hash.h"
#include "Columns/LabelSet.h"

#include <numeric>
#include <span>

namespace segfold {

/// Rows that go through each step of a lookup together.
constexpr size_t kLookupRows = 512;
/// A step fetches memory for the row that is so far ahead.
constexpr size_t kFetchAhead = 24;

/// Numbers the rows that `read` gives. Whether a slot is the right one is hard
/// to predict, and each may miss the cache. So a block of rows tries its first
/// few slots in steps that have no branch and fetch ahead. Only the rest, and
/// new labels, are searched for one by one.
template <bool kAdds, typename Read>
class LabelLookup {
public:
  using Set = std::conditional_t<kAdds, LabelSet, const LabelSet>;

  LabelLookup(Set &set, Read read, uint32_t *numbers)
      : set(set), read(read), numbers(numbers) {}

  void run(const Values &values, const uint8_t *selected) {
    const uint8_t *validity = values.getValidity();
    for (int64_t first = 0; first < values.getLength();) {
      first = listBlock(first, values.getLength(), validity, selected);
      size_t open = set.count > 1 << 13 ? probe<true, true>(count)
                                        : probe<true, false>(count);
      // A step that settles few rows has met new labels.
      for (size_t before = count; open > 8 && open < before - before / 8;)
        open = probe<false, false>(before = open);
      if (!kReadsWords && hasLongLabels && !confirm(open)) {
        open = count;
        std::iota(unsettled.begin(), unsettled.end(), 0);
      }
      for (uint16_t i : std::span(unsettled.data(), open))
        numbers[rows[i]] = search(words[i], read(rows[i]));
    }
  }

private:
  static constexpr bool kReadsWords =
      std::is_integral_v<std::invoke_result_t<Read, int64_t>>;
  static constexpr uint32_t kFree = LabelSet::kFree;

  /// Fills the block with rows from `first` on, and returns where it stopped.
  int64_t listBlock(int64_t first, int64_t end, const uint8_t *validity,
                    const uint8_t *selected) {
    size_t listed = 0;
    for (; first < end && listed + 64 <= kLookupRows; first += 64) {
      uint64_t wanted = ~uint64_t{0} >> std::max<int64_t>(first + 64 - end, 0);
      for (const uint8_t *bitmap : {validity, selected})
        if (bitmap)
          wanted &= loadAs<uint64_t>(reinterpret_cast<const char *>(bitmap) +
                                     first / 8);
      if (!~wanted) {
        std::iota(&rows[listed], &rows[listed] + 64,
                  static_cast<uint32_t>(first));
        listed += 64;
        continue;
      }
      for (; wanted; wanted &= wanted - 1)
        rows[listed++] = first + std::countr_zero(wanted);
    }
    uint64_t allWords = 0;
    for (size_t i = 0; i < listed; ++i) {
      allWords |= words[i] = getWord(read(rows[i]));
      slots[i] = set.getHome(words[i]);
    }
    count = listed;
    hasLongLabels = allWords >= kHasTail;
    return first;
  }

  /// Tries a slot for each unsettled row, and returns how many are left.
  template <bool kIsFirst, bool kFetches>
  size_t probe(size_t open) {
    const LabelSet::Entry *entries = set.entries;
    uint32_t mask = set.capacity - 1, *found = numbers;
    size_t left = 0;
    for (size_t i = 0; kFetches && i < std::min(kFetchAhead, open); ++i)
      __builtin_prefetch(entries + slots[i]);
    for (size_t at = 0; at < open; ++at) {
      if (kFetches)
        __builtin_prefetch(entries + slots[at + kFetchAhead]);
      size_t i = kIsFirst ? at : unsettled[at];
      LabelSet::Entry entry = entries[slots[i]];
      bool isFree = entry.number == kFree;
      bool isOther = !isFree & (entry.word != words[i]);
      found[rows[i]] = entry.number;
      slots[i] = (slots[i] + isOther) & mask;
      unsettled[left] = i;
      left += isOther | (kAdds & isFree);
    }
    return left;
  }

  /// Whether the settled rows have their entries' labels, and not only words.
  bool confirm(size_t open) {
    for (uint16_t i : std::span(unsettled.data(), open))
      numbers[rows[i]] = kFree;
    auto getNumber = [&](size_t i) {
      return i < count ? numbers[rows[i]] : kFree;
    };
    bool fetches = set.count > 1 << 12, isSame = true;
    for (size_t i = 0; i < count; ++i) {
      // The bytes of a long label are two steps away.
      if (uint32_t far = getNumber(i + kFetchAhead); fetches && far != kFree) {
        if (hasTail(words[i + kFetchAhead]))
          __builtin_prefetch(set.tails + slots[i + kFetchAhead]);
        else if (set.width < 0)
          __builtin_prefetch(set.getOffsets() + far);
      }
      if (uint32_t near = getNumber(i + kFetchAhead / 2);
          fetches && near != kFree && words[i + kFetchAhead / 2] >= kIsHash) {
        std::string_view label = set.getBytes(near);
        __builtin_prefetch(label.begin());
        __builtin_prefetch(label.end() - 1);
      }
      if (getNumber(i) != kFree)
        isSame &= holdsRest(slots[i], words[i], read(rows[i]));
    }
    return isSame;
  }

  /// For a slot that has the label's word.
  bool holdsRest(uint32_t slot, uint64_t word, auto label) const {
    if constexpr (!kReadsWords) {
      if (word >= kIsHash)
        return set.getBytes(set.entries[slot].number) == label;
      if (word >= kHasTail)
        return set.tails[slot] == getTail(label);
    }
    return true;
  }

  uint32_t search(uint64_t word, auto label) {
    uint32_t slot = set.getHome(word);
    for (; set.entries[slot].number != kFree;
         slot = (slot + 1) & (set.capacity - 1))
      if (set.entries[slot].word == word && holdsRest(slot, word, label))
        return set.entries[slot].number;
    if constexpr (!kAdds)
      return kFree;
    else if constexpr (kReadsWords)
      return set.add(slot, word,
                     {reinterpret_cast<const char *>(&label),
                      static_cast<size_t>(set.width)});
    else
      return set.add(slot, word, label);
  }

  Set &set;
  Read read;
  uint32_t *numbers;
  /// The block's valid and selected rows.
  size_t count = 0;
  bool hasLongLabels = false;
  std::array<uint32_t, kLookupRows> rows;
  std::array<uint64_t, kLookupRows> words;
  std::array<uint32_t, kLookupRows + kFetchAhead> slots = {};
  /// Indexes in those, ascending.
  std::array<uint16_t, kLookupRows> unsettled;
};

} // namespace segfold

#endif // SEGFOLD_COLUMNS_LABELLOOKUP_H
