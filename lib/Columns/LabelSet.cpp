// An open-addressed hash table of labels.

#include "Columns/LabelSet.h"

#include "Columns/ArrowErrors.h"
#include "Columns/LabelLookup.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/api.h>
#include <arrow/util/bitmap_ops.h>

using namespace segfold;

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
      for (size_t block = first; block < end; block += kFetchAhead) {
        llvm::SmallVector<std::pair<uint32_t, uint64_t>, kFetchAhead> words;
        for (uint32_t row = block; row < std::min(end, block + kFetchAhead);
             ++row)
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
  BufferPtr found =
      generateBits(length, pool, [all = numbers.data()](size_t i) {
        return all[i] != kFree;
      });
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
