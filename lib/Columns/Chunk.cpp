// Copies rows between arrays. Arrow's kernels check and dispatch for each call,
// and append text one value at a time, which takes several times as long.

#include "Columns/Chunk.h"

#include "Columns/Visit.h"
#include "Support/Workspace.h"
#include "llvm/ADT/STLExtras.h"

#include <arrow/api.h>
#include <arrow/util/bitmap_generate.h>
#include <arrow/util/bitmap_ops.h>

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

template <typename Holds>
static BufferPtr generateBits(int64_t length, arrow::MemoryPool *pool,
                              Holds holds) {
  BufferPtr bits = allocateBits(length, pool);
  arrow::internal::GenerateBitsUnrolled(
      bits->mutable_data(), 0, length,
      [&, next = size_t{0}]() mutable { return holds(next++); });
  return bits;
}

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

Data segfold::makePlain(const Column &column, arrow::MemoryPool *pool) {
  arrow::Type::type id = column.values->data->type->id();
  if (column.codes.empty() &&
      (arrow::is_fixed_width(id) || arrow::is_large_binary_like(id)))
    return column.values->data;
  return takeRows(column,
                  listRows(column.getRows()->getLength(), nullptr, pool), pool);
}

//===----------------------------------------------------------------------===//
// Chunks
//===----------------------------------------------------------------------===//

uint64_t Chunk::countBytes() const {
  uint64_t bytes = 0;
  for (const Data &column : columns) {
    bytes += column->buffers[0] ? rows / 8 : 0;
    if (arrow::is_fixed_width(column->type->id())) {
      bytes += (rows * column->type->bit_width() + 7) / 8;
    } else if (rows) {
      const auto *offsets = column->GetValues<int64_t>(1);
      bytes += 8 * rows + offsets[rows] - offsets[0];
    }
  }
  return bytes;
}

Chunk Chunk::slice(int64_t first, int64_t count) const {
  Chunk part{count};
  for (const Data &column : columns)
    part.columns.push_back(column->Slice(first, count));
  return part;
}

Chunk Chunk::take(RowNumbers numbers, arrow::MemoryPool *pool) const {
  Chunk taken{static_cast<int64_t>(numbers.size())};
  for (const Data &column : columns)
    taken.columns.push_back(takeRows(column, numbers, pool));
  return taken;
}

std::vector<Column> Chunk::viewColumns(arrow::MemoryPool *pool) const {
  std::vector<Column> views;
  for (const Data &column : columns)
    views.push_back({std::make_shared<Values>(column, pool)});
  return views;
}

static Data concatenateColumn(llvm::ArrayRef<ChunkSlice> slices, size_t column,
                              llvm::ArrayRef<int64_t> starts,
                              arrow::MemoryPool *pool, Workspace *workspace) {
  int64_t length = starts.back();
  auto getData = [&](size_t slice) -> const arrow::ArrayData & {
    return *slices[slice].chunk->columns[column];
  };
  auto forEach = [&](Workspace *threads, auto copy) {
    auto step = [&](size_t slice) {
      if (int64_t rows = slices[slice].rows)
        copy(slice, getData(slice).offset + slices[slice].first, rows);
    };
    if (threads)
      return threads->forEach(slices.size(), step);
    for (size_t slice = 0; slice < slices.size(); ++slice)
      step(slice);
  };
  // Neighbours share a byte, so one thread copies all bits.
  auto joinBits = [&](size_t buffer) {
    BufferPtr bits = allocateBits(length, pool);
    forEach(nullptr, [&](size_t slice, int64_t from, int64_t rows) {
      if (const BufferPtr &own = getData(slice).buffers[buffer])
        arrow::internal::CopyBitmap(own->data(), from, rows,
                                    bits->mutable_data(), starts[slice]);
      else
        arrow::bit_util::SetBitsTo(bits->mutable_data(), starts[slice], rows,
                                   true);
    });
    return bits;
  };
  bool hasNulls = llvm::any_of(slices, [&](const ChunkSlice &slice) {
    return slice.chunk->columns[column]->GetNullCount();
  });
  BufferPtr validity = hasNulls ? joinBits(0) : nullptr;
  const auto &type = slices[0].chunk->columns[column]->type;
  if (type->id() == arrow::Type::BOOL)
    return arrow::ArrayData::Make(type, length, {validity, joinBits(1)});
  if (int64_t width = type->byte_width(); width > 0) {
    BufferPtr values = allocateBytes(length * width, pool);
    forEach(workspace, [&](size_t slice, int64_t from, int64_t rows) {
      std::memcpy(values->mutable_data() + starts[slice] * width,
                  getData(slice).buffers[1]->data() + from * width,
                  rows * width);
    });
    return arrow::ArrayData::Make(type, length, {validity, values});
  }

  std::vector<int64_t> firstBytes(slices.size());
  int64_t size = 0;
  forEach(nullptr, [&](size_t slice, int64_t from, int64_t rows) {
    const auto *old = getData(slice).GetValues<int64_t>(1, from);
    firstBytes[slice] = std::exchange(size, size + old[rows] - old[0]);
  });
  PooledArray<int64_t> offsets(length + 1, pool);
  BufferPtr bytes = allocateBytes(offsets.back() = size, pool);
  forEach(workspace, [&](size_t slice, int64_t from, int64_t rows) {
    const auto *old = getData(slice).GetValues<int64_t>(1, from);
    std::transform(old, old + rows, &offsets[starts[slice]],
                   [shift = firstBytes[slice] - old[0]](int64_t at) {
                     return at + shift;
                   });
    std::copy_n(getData(slice).GetValues<uint8_t>(2, old[0]),
                old[rows] - old[0], bytes->mutable_data() + firstBytes[slice]);
  });
  return arrow::ArrayData::Make(type, length,
                                {validity, offsets.buffer, bytes});
}

Chunk segfold::concatenate(llvm::ArrayRef<ChunkSlice> slices,
                           arrow::MemoryPool *pool, Workspace *workspace) {
  const Chunk &first = *slices[0].chunk;
  if (slices.size() == 1 && slices[0].rows == first.rows)
    return first;
  std::vector<int64_t> starts = {0};
  for (const ChunkSlice &slice : slices)
    starts.push_back(starts.back() + slice.rows);
  Chunk whole{starts.back()};
  for (size_t column = 0; column < first.columns.size(); ++column)
    whole.columns.push_back(
        concatenateColumn(slices, column, starts, pool, workspace));
  return whole;
}

Chunk segfold::concatenate(llvm::ArrayRef<Chunk> chunks,
                           arrow::MemoryPool *pool, Workspace *workspace) {
  llvm::SmallVector<ChunkSlice> slices;
  for (const Chunk &chunk : chunks)
    slices.push_back({&chunk, 0, chunk.rows});
  return concatenate(slices, pool, workspace);
}

std::vector<ItemRange> segfold::joinSmallItems(llvm::ArrayRef<uint64_t> sizes,
                                               uint64_t most) {
  std::vector<ItemRange> ranges;
  uint64_t total = 0;
  for (auto [item, size] : llvm::enumerate(sizes)) {
    if (!size)
      continue;
    if (ranges.empty() || total + size > most) {
      ranges.push_back({item, item});
      total = 0;
    }
    ranges.back().end = item + 1;
    total += size;
  }
  return ranges;
}
