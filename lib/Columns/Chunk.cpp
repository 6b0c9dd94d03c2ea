// Measures, slices and joins chunks. Arrow's `Concatenate` would need an object
// for each of many small slices, and has one thread.

#include "Columns/Chunk.h"

#include "Support/Workspace.h"
#include "llvm/ADT/STLExtras.h"

#include <arrow/api.h>
#include <arrow/util/bitmap_ops.h>

using namespace segfold;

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
