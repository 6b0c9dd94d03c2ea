// An open-addressed hash table that looks up a block of rows at a time.

#include "Columns/LabelSet.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Hash.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/api.h>

using namespace segfold;

/// Rows whose entries are prefetched together.
constexpr int64_t kBlockRows = 64;

LabelSet::LabelSet(std::shared_ptr<arrow::DataType> type,
                   arrow::MemoryPool *pool)
    : type(std::move(type)), pool(pool),
      width(this->type->id() == arrow::Type::BOOL ? 1
                                                  : this->type->byte_width()),
      bytes(pool), offsets(pool) {
  check(offsets.Append(0));
  resize(1024);
}

LabelSet::Entry *LabelSet::getHome(uint64_t word) const {
  return begin + (mixWords(word, 0) * 0x9E37'79B9'7F4A'7C15 >> shift);
}

std::string_view LabelSet::getBytes(uint32_t number) const {
  const auto *first = reinterpret_cast<const char *>(bytes.data());
  if (width >= 0)
    return {first + int64_t{number} * width, static_cast<size_t>(width)};
  return {first + offsets.data()[number], first + offsets.data()[number + 1]};
}

void LabelSet::resize(uint64_t capacity) {
  auto size = static_cast<int64_t>(capacity * sizeof(Entry));
  bool mayHaveTails = width < 0 || width > 8;
  auto tailBytes = static_cast<int64_t>(mayHaveTails ? 8 * capacity : 0);
  BufferPtr oldTable =
      std::exchange(table, allocateBytes(size + tailBytes, pool));
  std::span<const Entry> old(begin, end);
  const uint64_t *oldTails = tails;
  begin = table->mutable_data_as<Entry>();
  end = begin + capacity;
  tails = mayHaveTails ? reinterpret_cast<uint64_t *>(end) : nullptr;
  shift = 64 - llvm::Log2_64(capacity);
  std::memset(begin, 0xFF, size);
  // Homes keep their order, so this writes the new table from front to back.
  for (const Entry &entry : old) {
    if (entry.number == kFree)
      continue;
    Entry *slot = getHome(entry.word);
    while (slot->number != kFree)
      slot = slot + 1 == end ? begin : slot + 1;
    *slot = entry;
    if (tails && entry.word >= kHasTail)
      tails[slot - begin] = oldTails[&entry - old.data()];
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

/// Calls `resolve(row, entry, word, label)` with each valid, selected row's own
/// entry, or the free one where it belongs. That may move the table.
template <typename Read, typename Resolve>
void LabelSet::probeAll(const Values &values, const uint8_t *selected,
                        Read read, Resolve resolve) const {
  constexpr bool kReadsWords = std::is_integral_v<decltype(read(0))>;
  const uint8_t *validity = values.getLane().validity;
  for (int64_t first = 0; first < values.getLength(); first += kBlockRows) {
    int64_t rows = std::min(kBlockRows, values.getLength() - first);
    uint64_t wanted = ~uint64_t{0} >> (kBlockRows - rows);
    for (const uint8_t *bitmap : {validity, selected})
      if (bitmap)
        wanted &= loadAs<uint64_t>(reinterpret_cast<const char *>(bitmap) +
                                   first / 8);

    std::array<uint64_t, kBlockRows> words;
    bool isLarge = count > 1 << 12;
    for (uint64_t rest = wanted; rest; rest &= rest - 1) {
      int i = std::countr_zero(rest);
      words[i] = getWord(read(first + i));
      if (!isLarge)
        continue;
      Entry *home = getHome(words[i]);
      __builtin_prefetch(home);
      // A search for a new label often runs on into the next line.
      if (count > 1 << 20)
        __builtin_prefetch(home + 5);
      if (!kReadsWords && words[i] >= kHasTail && words[i] < kIsHash)
        __builtin_prefetch(tails + (home - begin));
    }
    for (uint64_t rest = wanted; rest; rest &= rest - 1) {
      int64_t row = first + std::countr_zero(rest);
      uint64_t word = words[row - first];
      auto holdsLabel = [&](const Entry &entry) {
        if (entry.word != word)
          return false;
        if constexpr (!kReadsWords) {
          if (word >= kIsHash)
            return getBytes(entry.number) == read(row);
          if (word >= kHasTail)
            return tails[&entry - begin] == getTail(read(row));
        }
        return true;
      };
      Entry *entry = getHome(word);
      while (entry->number != kFree && !holdsLabel(*entry))
        entry = entry + 1 == end ? begin : entry + 1;
      resolve(row, *entry, word, [&] { return read(row); });
    }
  }
}

template <typename Resolve>
void LabelSet::probeAll(const Values &values, const uint8_t *selected,
                        Resolve resolve) const {
  visitLabels(*values.data,
              [&](auto read) { probeAll(values, selected, read, resolve); });
}

uint32_t LabelSet::insertNull() {
  if (!null)
    null = append(std::string(std::max(width, 0), '\0'));
  return *null;
}

Data LabelSet::insert(const Values &values, const uint8_t *selected) {
  int64_t length = values.getLength();
  BufferPtr buffer = allocateBytes(length * 4, pool);
  auto *numbers = buffer->mutable_data_as<uint32_t>();
  if (bool hasNulls = values.getLane().validity; hasNulls || selected)
    std::fill_n(numbers, length, hasNulls ? insertNull() : 0);

  auto add = [&](Entry &entry, uint64_t word, auto label) {
    uint32_t number;
    if constexpr (std::is_integral_v<decltype(label)>) {
      number = append(
          {reinterpret_cast<const char *>(&label), static_cast<size_t>(width)});
    } else {
      number = append(label);
      if (word >= kHasTail)
        tails[&entry - begin] = getTail(label);
    }
    entry = {word, number};
    // While the table fits the cache, few collisions matter more than its size.
    uint64_t capacity = end - begin;
    if (count > (capacity < 1 << 15 ? capacity / 8 : capacity / 8 * 5))
      resize(2 * capacity);
    return number;
  };
  probeAll(values, selected,
           [&](int64_t row, Entry &entry, uint64_t word, auto read) {
             numbers[row] = entry.number != kFree ? entry.number
                                                  : add(entry, word, read());
           });
  return arrow::ArrayData::Make(arrow::uint32(), length, {nullptr, buffer}, 0);
}

Data LabelSet::find(const Values &values, arrow::MemoryPool *pool) const {
  int64_t length = values.getLength();
  BufferPtr buffer = allocateBytes(length * 4, pool);
  BufferPtr found = allocateBits(length, pool);
  auto *numbers = buffer->mutable_data_as<uint32_t>();
  uint8_t *bits = found->mutable_data();
  std::fill_n(numbers, length, 0);
  probeAll(values, nullptr,
           [&](int64_t row, const Entry &entry, uint64_t, auto) {
             if (entry.number == kFree)
               return;
             numbers[row] = entry.number;
             arrow::bit_util::SetBit(bits, row);
           });
  return arrow::ArrayData::Make(arrow::uint32(), length, {found, buffer});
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
