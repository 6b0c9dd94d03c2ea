// Merges sorted streams of rows, a stretch of rows at a time.

#include "Store/Merge.h"

#include "Columns/ArrowErrors.h"
#include "Store/StoreFile.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <arrow/api.h>

#include <queue>

using namespace segfold;

using arrow::ArraySpan;

template <typename T>
static std::weak_ordering compareAs(const ArraySpan &a, int64_t i,
                                    const ArraySpan &b, int64_t j) {
  auto read = [](const ArraySpan &values, int64_t row) {
    return arrow::util::SafeLoad(values.GetValues<T>(1) + row);
  };
  return read(a, i) <=> read(b, j);
}

static std::weak_ordering compareBytes(const ArraySpan &a, int64_t i,
                                       const ArraySpan &b, int64_t j) {
  auto read = [](const ArraySpan &values, int64_t row) {
    const int32_t *offsets = values.GetValues<int32_t>(1) + row;
    return std::string_view(values.GetValues<char>(2, offsets[0]),
                            offsets[1] - offsets[0]);
  };
  return read(a, i) <=> read(b, j);
}

static std::weak_ordering compareBits(const ArraySpan &a, int64_t i,
                                      const ArraySpan &b, int64_t j) {
  return arrow::bit_util::GetBit(a.buffers[1].data, a.offset + i) <=>
         arrow::bit_util::GetBit(b.buffers[1].data, b.offset + j);
}

static auto getComparison(const arrow::DataType &type) {
  bool isSigned = !arrow::is_unsigned_integer(type.id());
  switch (type.bit_width()) {
  case 1:
    return compareBits;
  case 8:
    return isSigned ? compareAs<int8_t> : compareAs<uint8_t>;
  case 16:
    return isSigned ? compareAs<int16_t> : compareAs<uint16_t>;
  case 32:
    return isSigned ? compareAs<int32_t> : compareAs<uint32_t>;
  case 64:
    return isSigned ? compareAs<int64_t> : compareAs<uint64_t>;
  case 128:
    return compareAs<__int128>;
  default:
    return compareBytes;
  }
}

namespace {
struct Cursor {
  /// Returns whether there is another batch.
  bool load() {
    do
      batch = next();
    while (batch && !batch->num_rows());
    if (!batch)
      return false;
    row = 0;
    rowBytes = static_cast<int64_t>(countBytes(*batch)) / batch->num_rows() + 1;
    columns.clear();
    for (const auto &column : batch->column_data())
      columns.emplace_back(*column);
    return true;
  }

  ParquetFile::Batches next;
  std::shared_ptr<arrow::RecordBatch> batch = nullptr;
  std::vector<ArraySpan> columns = {};
  int64_t row = 0, rowBytes = 1;
};
} // namespace

void segfold::mergeSorted(
    std::vector<ParquetFile::Batches> inputs, llvm::ArrayRef<int> keys,
    const std::shared_ptr<arrow::Schema> &schema, uint64_t blockBytes,
    arrow::MemoryPool *pool,
    llvm::function_ref<void(const arrow::RecordBatch &)> consume) {
  auto comparisons = llvm::map_to_vector(keys, [&](int key) {
    return getComparison(*schema->field(key)->type());
  });
  // The cursors lie in the order of their inputs.
  auto precedes = [&](const Cursor *a, int64_t row, const Cursor *b) {
    for (auto [key, compare] : llvm::zip_equal(keys, comparisons)) {
      const ArraySpan &mine = a->columns[key], &theirs = b->columns[key];
      bool isNull = mine.IsNull(row), otherIsNull = theirs.IsNull(b->row);
      std::weak_ordering order = isNull || otherIsNull
                                     ? isNull <=> otherIsNull
                                     : compare(mine, row, theirs, b->row);
      if (order != 0)
        return order < 0;
    }
    return a < b;
  };
  auto follows = [&](const Cursor *a, const Cursor *b) {
    return precedes(b, b->row, a);
  };
  std::vector<Cursor> cursors;
  for (ParquetFile::Batches &input : inputs)
    cursors.push_back({std::move(input)});
  std::priority_queue<Cursor *, std::vector<Cursor *>, decltype(follows)> heap(
      follows);
  for (Cursor &cursor : cursors)
    if (cursor.load())
      heap.push(&cursor);

  auto output = check(arrow::RecordBatchBuilder::Make(schema, pool));
  auto room = static_cast<int64_t>(blockBytes);
  while (!heap.empty()) {
    Cursor *first = heap.top();
    heap.pop();
    // Gallops to the last row that precedes all other inputs.
    int64_t most = std::min(first->batch->num_rows() - first->row,
                            room / first->rowBytes + 1);
    auto leads = [&](int64_t rows) {
      return rows <= most &&
             (heap.empty() ||
              precedes(first, first->row + rows - 1, heap.top()));
    };
    int64_t rows = 1;
    while (leads(2 * rows))
      rows *= 2;
    for (int64_t step = rows / 2; step; step /= 2)
      rows += leads(rows + step) ? step : 0;

    for (auto [column, values] : llvm::enumerate(first->columns))
      check(output->GetField(static_cast<int>(column))
                ->AppendArraySlice(values, first->row, rows));
    room -= rows * first->rowBytes;
    first->row += rows;
    if (first->row < first->batch->num_rows() || first->load())
      heap.push(first);
    if (room <= 0 || heap.empty()) {
      consume(*check(output->Flush()));
      room = static_cast<int64_t>(blockBytes);
    }
  }
}
