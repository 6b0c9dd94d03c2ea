// An open-addressed hash table that looks up a block of rows at a time.

#include "Columns/LabelSet.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Hash.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/api.h>
#include <arrow/util/bitmap_generate.h>
#include <arrow/util/bitmap_ops.h>

#include <numeric>

using namespace segfold;

/// Rows that go through each step of a lookup together.
constexpr size_t kBlockRows = 512;
/// A step fetches memory for the row that is so far ahead.
constexpr size_t kAhead = 24;

/// While a table fits the cache, few collisions matter more than its size.
static bool isCrowded(uint64_t labels, uint64_t slots) {
  return labels > (slots < 1 << 15 ? slots / 8 : slots / 8 * 5);
}

LabelSet::LabelSet(std::shared_ptr<arrow::DataType> type,
                   arrow::MemoryPool *pool)
    : type(std::move(type)), pool(pool),
      width(this->type->id() == arrow::Type::BOOL ? 1
                                                  : this->type->byte_width()),
      bytes(pool), offsets(pool) {
  check(offsets.Append(0));
  resize(1024);
}

uint32_t LabelSet::getHome(uint64_t word) const {
  return mixWords(word, 0) * 0x9E37'79B9'7F4A'7C15 >> shift;
}

LabelSet::LabelSet(const Values &values, const uint8_t *selected,
                   Workspace &workspace, arrow::MemoryPool *pool,
                   OnRepeat onRepeat)
    : LabelSet(values.data->type, pool) {
  indexed = values.data;
  int64_t rows = values.getLength();
  count = selected ? arrow::internal::CountSetBits(selected, 0, rows) : rows;
  if (count >= INT32_MAX)
    fail(ErrorCode::Limit, "expected fewer than 2^31 distinct keys");
  uint64_t slots = capacity;
  while (isCrowded(count, slots))
    slots *= 2;
  allocateTable(slots);
  workspace.forEachRange(capacity, [&](size_t first, size_t end) {
    std::memset(entries + first, 0xFF, (end - first) * sizeof(Entry));
  });
  // A thread claims an entry by its number, and reads no other's word.
  auto insertRow = [&](auto read, uint32_t row, uint64_t word) {
    for (uint32_t slot = getHome(word);; slot = (slot + 1) & (capacity - 1)) {
      auto *number = reinterpret_cast<uint32_t *>(entries + slot + 1) - 1;
      uint32_t other = kFree;
      if (std::atomic_ref(*number).compare_exchange_strong(
              other, row, std::memory_order_relaxed)) {
        entries[slot].word = word;
        if (tails && hasTail(word))
          tails[slot] = getTail(getBytes(row));
        return;
      }
      if (read(other) == read(row))
        return onRepeat(row, other);
    }
  };
  const uint8_t *validity = values.getValidity();
  workspace.forEachRange(rows, [&](size_t first, size_t end) {
    visitLabels(*indexed, [&](auto read) {
      for (size_t block = first; block < end; block += kAhead) {
        llvm::SmallVector<std::pair<uint32_t, uint64_t>, kAhead> words;
        for (uint32_t row = block; row < std::min(end, block + kAhead); ++row)
          if (isSet(validity, row) && isSet(selected, row))
            __builtin_prefetch(
                entries +
                getHome(words.emplace_back(row, getWord(read(row))).second));
        for (auto [row, word] : words)
          insertRow(read, row, word);
      }
    });
  });
}

const int64_t *LabelSet::getOffsets() const {
  return indexed ? indexed->GetValues<int64_t>(1) : offsets.data();
}

std::string_view LabelSet::getBytes(uint32_t number) const {
  const auto *first =
      !indexed    ? reinterpret_cast<const char *>(bytes.data())
      : width < 0 ? indexed->GetValues<char>(2, 0)
                  : indexed->GetValues<char>(1, indexed->offset * width);
  if (width >= 0)
    return {first + int64_t{number} * width, static_cast<size_t>(width)};
  return {first + getOffsets()[number], first + getOffsets()[number + 1]};
}

void LabelSet::allocateTable(uint64_t slots) {
  capacity = slots;
  bool mayHaveTails = width < 0 || width > 8;
  table = allocateBytes(
      static_cast<int64_t>(capacity * (sizeof(Entry) + (mayHaveTails ? 8 : 0))),
      pool);
  entries = table->mutable_data_as<Entry>();
  tails =
      mayHaveTails ? reinterpret_cast<uint64_t *>(entries + capacity) : nullptr;
  shift = 64 - llvm::Log2_64(capacity);
}

void LabelSet::resize(uint64_t slots) {
  std::span<const Entry> old(entries, capacity);
  const uint64_t *oldTails = tails;
  BufferPtr oldTable = table;
  allocateTable(slots);
  std::memset(entries, 0xFF, capacity * sizeof(Entry));
  // Homes keep their order, so this writes the new table from front to back.
  for (const Entry &entry : old) {
    if (entry.number == kFree)
      continue;
    uint64_t slot = getHome(entry.word);
    while (entries[slot].number != kFree)
      slot = (slot + 1) & (capacity - 1);
    entries[slot] = entry;
    if (tails && hasTail(entry.word))
      tails[slot] = oldTails[&entry - old.data()];
  }
}

uint32_t LabelSet::append(std::string_view label) {
  if (count == INT32_MAX)
    fail(ErrorCode::Limit, "expected fewer than 2^31 distinct keys");
  auto size = static_cast<int64_t>(label.size());
  if (bytes.length() + size > bytes.capacity())
    check(bytes.Reserve(size));
  if (size)
    bytes.UnsafeAppend(label.data(), size);
  if (width < 0)
    check(offsets.Append(bytes.length()));
  return count++;
}

uint32_t LabelSet::add(uint32_t slot, uint64_t word, std::string_view label) {
  uint32_t number = append(label);
  entries[slot] = {word, number};
  if (tails && hasTail(word))
    tails[slot] = getTail(label);
  if (isCrowded(count, capacity))
    resize(2 * capacity);
  return number;
}

uint32_t LabelSet::insertNull() {
  if (!null)
    null = append(std::string(std::max(width, 0), '\0'));
  return *null;
}

//===----------------------------------------------------------------------===//
// Lookups
//===----------------------------------------------------------------------===//

namespace segfold {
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
    for (; first < end && listed + 64 <= kBlockRows; first += 64) {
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
    for (size_t i = 0; kFetches && i < std::min(kAhead, open); ++i)
      __builtin_prefetch(entries + slots[i]);
    for (size_t at = 0; at < open; ++at) {
      if (kFetches)
        __builtin_prefetch(entries + slots[at + kAhead]);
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
      if (uint32_t far = getNumber(i + kAhead); fetches && far != kFree) {
        if (hasTail(words[i + kAhead]))
          __builtin_prefetch(set.tails + slots[i + kAhead]);
        else if (set.width < 0)
          __builtin_prefetch(set.getOffsets() + far);
      }
      if (uint32_t near = getNumber(i + kAhead / 2);
          fetches && near != kFree && words[i + kAhead / 2] >= kIsHash) {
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
  std::array<uint32_t, kBlockRows> rows;
  std::array<uint64_t, kBlockRows> words;
  std::array<uint32_t, kBlockRows + kAhead> slots = {};
  /// Indexes in those, ascending.
  std::array<uint16_t, kBlockRows> unsettled;
};
} // namespace segfold

Data LabelSet::insert(const Values &values, const uint8_t *selected) {
  int64_t length = values.getLength();
  PooledArray<uint32_t> numbers(length, pool);
  if (bool hasNulls = values.getValidity(); hasNulls || selected)
    llvm::fill(numbers, hasNulls ? insertNull() : 0);
  visitLabels(*values.data, [&]<typename Read>(Read read) {
    LabelLookup<true, Read>(*this, read, numbers.data()).run(values, selected);
  });
  return arrow::ArrayData::Make(arrow::uint32(), length,
                                {nullptr, numbers.buffer}, 0);
}

Data LabelSet::find(const Values &values, arrow::MemoryPool *pool) const {
  int64_t length = values.getLength();
  PooledArray<uint32_t> numbers(length, pool);
  llvm::fill(numbers, kFree);
  visitLabels(*values.data, [&]<typename Read>(Read read) {
    LabelLookup<false, Read>(*this, read, numbers.data()).run(values, nullptr);
  });
  BufferPtr found = allocateBits(length, pool);
  arrow::internal::GenerateBitsUnrolled(
      found->mutable_data(), 0, length,
      [next = numbers.data()]() mutable { return *next++ != kFree; });
  for (uint32_t &number : numbers)
    number = number == kFree ? 0 : number;
  return arrow::ArrayData::Make(arrow::uint32(), length,
                                {found, numbers.buffer});
}

uint64_t LabelSet::countBytes() const {
  return table->size() + bytes.capacity() + 8 * offsets.capacity();
}

Data LabelSet::getLabels() const {
  BufferPtr validity,
      contents = arrow::Buffer::Wrap(bytes.data(), bytes.length());
  if (null) {
    validity = allocateBits(count, pool);
    arrow::bit_util::SetBitsTo(validity->mutable_data(), 0, count, true);
    arrow::bit_util::ClearBit(validity->mutable_data(), *null);
  }
  if (type->id() == arrow::Type::BOOL) {
    contents = allocateBits(count, pool);
    for (uint32_t i = 0; i < count; ++i)
      arrow::bit_util::SetBitTo(contents->mutable_data(), i, bytes.data()[i]);
  }
  if (width >= 0)
    return arrow::ArrayData::Make(type, count, {validity, contents});
  return arrow::ArrayData::Make(
      type, count,
      {validity, arrow::Buffer::Wrap(offsets.data(), offsets.length()),
       contents});
}
