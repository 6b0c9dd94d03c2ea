// Copies rows between arrays. Arrow's `Take` checks each row's number, takes
// only one level of codes, and keeps the layout of text.

#include "Columns/Rows.h"

#include "Columns/Visit.h"

#include <arrow/api.h>

#include <numeric>

using namespace segfold;

PooledArray<uint32_t> segfold::listRows(int64_t rows, const uint8_t *selected,
                                        arrow::MemoryPool *pool) {
  PooledArray<uint32_t> numbers(rows + 1, pool);
  uint32_t *next = numbers.data();
  if (!selected) {
    std::iota(next, next + rows, 0);
    next += rows;
  }
  for (int64_t first = 0; selected && first < rows; first += 64) {
    uint64_t word;
    std::memcpy(&word, selected + first / 8, sizeof(word));
    word &= ~uint64_t{0} >> std::max<int64_t>(first + 64 - rows, 0);
    // How many bits a word has is hard to predict, so they go three at a time.
    do {
      for (int i = 0; i < 3; ++i, word &= word - 1) {
        *next = first + std::countr_zero(word | uint64_t{1} << 63);
        next += word != 0;
      }
    } while (word);
  }
  numbers.truncate(next - numbers.data());
  return numbers;
}

PooledArray<uint32_t> segfold::listTrueRows(const Column &mask,
                                            arrow::MemoryPool *pool) {
  Values plain(makePlain(mask, pool), pool);
  const Values::Lane &lane = plain.getLane();
  const auto *bits = static_cast<const uint8_t *>(lane.values);
  BufferPtr both;
  if (lane.validity) {
    both = allocateBits(plain.getLength(), pool);
    std::transform(bits, bits + (plain.getLength() + 7) / 8, lane.validity,
                   both->mutable_data(), std::bit_and());
  }
  return listRows(plain.getLength(), both ? both->data() : bits, pool);
}

ValuesPtr segfold::viewAsCodes(const PooledArray<uint32_t> &numbers,
                               arrow::MemoryPool *pool) {
  return std::make_shared<Values>(
      arrow::ArrayData::Make(arrow::uint32(),
                             static_cast<int64_t>(numbers.size()),
                             {nullptr, numbers.buffer}, 0),
      pool);
}

Positions::Positions(const Column &column, RowNumbers rows,
                     arrow::MemoryPool *pool)
    : numbers(rows), mayHaveNulls(false),
      validity(column.values->getValidity()) {
  if (!column.codes.empty())
    buffer = allocateBytes(4 * static_cast<int64_t>(rows.size()), pool);
  for (const ValuesPtr &codes : column.codes) {
    const Values::Lane &lane = codes->getLane();
    mayHaveNulls |= lane.validity != nullptr;
    auto *to = buffer->mutable_data_as<uint32_t>();
    visitIntegers(lane, [&, from = numbers](auto integers) {
      if (!mayHaveNulls)
        for (size_t i = 0; i < from.size(); ++i)
          to[i] = integers[from[i]];
      else
        for (size_t i = 0; i < from.size(); ++i)
          to[i] = from[i] != kNoPosition && isSet(lane.validity, from[i])
                      ? integers[from[i]]
                      : kNoPosition;
    });
    numbers = {to, rows.size()};
  }
  mayHaveNulls |= validity != nullptr;
}

//===----------------------------------------------------------------------===//
// Taking rows
//===----------------------------------------------------------------------===//

/// Most labels are too short to repay a call.
[[gnu::always_inline]] static inline void copyBytes(char *to, const char *from,
                                                    size_t size) {
  auto copyEnds = [&](size_t width) {
    std::memcpy(to, from, width);
    std::memcpy(to + size - width, from + size - width, width);
  };
  if (size > 32)
    std::memcpy(to, from, size);
  else if (size >= 16)
    copyEnds(16);
  else if (size >= 8)
    copyEnds(8);
  else if (size >= 4)
    copyEnds(4);
  else
    for (size_t i = 0; i < size; ++i)
      to[i] = from[i];
}

/// Returns the offsets and the bytes.
static std::pair<BufferPtr, BufferPtr> takeText(const arrow::ArrayData &data,
                                                const Positions &positions,
                                                arrow::MemoryPool *pool) {
  size_t count = positions.numbers.size();
  PooledArray<int64_t> offsets(count + 1, pool);
  PooledArray<const char *> starts(count, pool);
  visitBytes(data, [&, to = offsets.data(), from = starts.data(),
                    numbers = positions.numbers.data(),
                    allValid = !positions.mayHaveNulls](auto read) {
    int64_t end = to[0] = 0;
    for (size_t i = 0; i < count; ++i) {
      std::string_view text = allValid || positions.isValid(i)
                                  ? read(numbers[i])
                                  : std::string_view();
      from[i] = text.data(); // NOLINT(*-stringview-data-usage)
      to[i + 1] = end += static_cast<int64_t>(text.size());
    }
  });
  BufferPtr bytes = allocateBytes(offsets[count], pool);
  auto *to = bytes->mutable_data_as<char>();
  const int64_t *ends = offsets.data();
  const char *const *from = starts.data();
  for (size_t i = 0; i < count; ++i)
    copyBytes(to + ends[i], from[i], ends[i + 1] - ends[i]);
  return {offsets.buffer, bytes};
}

static BufferPtr takeFixed(const arrow::ArrayData &data,
                           const Positions &positions,
                           arrow::MemoryPool *pool) {
  RowNumbers numbers = positions.numbers;
  auto length = static_cast<int64_t>(numbers.size());
  if (data.type->id() == arrow::Type::BOOL)
    return generateBits(length, pool, [&](size_t i) {
      return positions.isValid(i) &&
             isSet(data.buffers[1]->data(), data.offset + numbers[i]);
    });
  BufferPtr values = allocateBytes(length * data.type->byte_width(), pool);
  visitWidth(data.type->byte_width(), [&, numbers](auto width) {
    const auto *from = data.GetValues<char>(1, data.offset * width);
    auto *to = values->mutable_data_as<char>();
    bool allValid = !positions.mayHaveNulls;
    for (size_t i = 0; i < numbers.size(); ++i)
      if (allValid || positions.isValid(i))
        copyBytes(to + i * width, from + size_t{numbers[i]} * width, width);
      else
        std::memset(to + i * width, 0, width);
  });
  return values;
}

Data segfold::takeRows(const Column &column, RowNumbers rows,
                       arrow::MemoryPool *pool) {
  const arrow::ArrayData &data = *column.values->data;
  Positions positions(column, rows, pool);
  auto length = static_cast<int64_t>(rows.size());
  BufferPtr validity;
  if (positions.mayHaveNulls)
    validity = generateBits(length, pool,
                            [&](size_t i) { return positions.isValid(i); });
  if (arrow::is_fixed_width(data.type->id()))
    return arrow::ArrayData::Make(data.type, length,
                                  {validity, takeFixed(data, positions, pool)});
  auto [offsets, bytes] = takeText(data, positions, pool);
  bool isText = arrow::is_string(data.type->id()) ||
                data.type->id() == arrow::Type::STRING_VIEW;
  return arrow::ArrayData::Make(isText ? arrow::large_utf8()
                                       : arrow::large_binary(),
                                length, {validity, offsets, bytes});
}

Data segfold::takeRows(const Data &column, RowNumbers rows,
                       arrow::MemoryPool *pool) {
  return takeRows(Column{std::make_shared<Values>(column, pool)}, rows, pool);
}

ValuesPtr segfold::pickRows(const ValuesPtr &all, RowNumbers rows,
                            arrow::MemoryPool *pool) {
  return std::make_shared<Values>(takeRows(Column{all}, rows, pool),
                                  all->knownRange, pool);
}

Data segfold::makePlain(const Column &column, arrow::MemoryPool *pool) {
  arrow::Type::type id = column.values->data->type->id();
  if (column.codes.empty() &&
      (arrow::is_fixed_width(id) || arrow::is_large_binary_like(id)))
    return column.values->data;
  return takeRows(column,
                  listRows(column.getRows()->getLength(), nullptr, pool), pool);
}
