// Raw results, apart from any codebook.

#include "Grouping/Groups.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Hash.h"

#include <arrow/api.h>

using namespace segfold;

Groups Groups::view(const Chunk &chunk, arrow::MemoryPool *pool) {
  const arrow::ArrayData &records = *chunk.columns.back();
  Groups groups{
      chunk.rows, chunk.viewColumns(pool),
      arrow::SliceBuffer(records.buffers[1],
                         records.offset * records.type->byte_width())};
  groups.labels.pop_back();
  return groups;
}

static Data viewRecords(BufferPtr records, unsigned bytes, int64_t count) {
  return arrow::ArrayData::Make(
      arrow::fixed_size_binary(static_cast<int>(bytes)), count,
      {nullptr, std::move(records)}, 0);
}

std::vector<Column> Groups::getColumns(unsigned recordBytes,
                                       arrow::MemoryPool *pool) const {
  std::vector<Column> columns = labels;
  columns.push_back({std::make_shared<Values>(
      viewRecords(records, recordBytes, count), pool)});
  return columns;
}

Chunk Groups::copy(unsigned recordBytes, arrow::MemoryPool *pool) const {
  Chunk chunk{count};
  PooledArray<uint32_t> all = listRows(count, nullptr, pool);
  for (const Column &column : getColumns(recordBytes, pool))
    chunk.columns.push_back(takeRows(column, all, pool));
  return chunk;
}

void Groups::pickLabels(const PooledArray<uint32_t> &rows,
                        arrow::MemoryPool *pool) {
  count = static_cast<int64_t>(rows.size());
  for (Column &key : labels)
    key.codes.insert(key.codes.begin(), viewAsCodes(rows, pool));
}

void Groups::forEachSlice(
    unsigned recordBytes, const Workspace &workspace,
    llvm::function_ref<void(const Groups &)> consume) const {
  arrow::MemoryPool *pool = getPool(workspace.options);
  auto step = static_cast<int64_t>(
      countRowsToCopy(labels, listRows(count, nullptr, pool), workspace));
  if (step >= count)
    return consume(*this);
  for (int64_t first = 0; first < count; first += step) {
    Groups slice{std::min(step, count - first), labels,
                 arrow::SliceBuffer(records, first * recordBytes)};
    for (Column &key : slice.labels)
      key.getRows() = std::make_shared<Values>(
          key.getRows()->data->Slice(first, slice.count), pool);
    consume(slice);
  }
}

GroupParts GroupParts::view(HeldChunks chunks, arrow::MemoryPool *pool) {
  GroupParts parts{chunks.size(), countRows(chunks), nullptr};
  parts.read = [chunks = std::move(chunks), pool](size_t part,
                                                  Consume consume) {
    consume(Groups::view(chunks[part].read(pool), pool));
  };
  return parts;
}

HeldChunks segfold::holdGroups(GroupParts parts, unsigned recordBytes,
                               Workspace &workspace) {
  ChunkList held(workspace);
  workspace.forEach(parts.count, [&](size_t part) {
    parts.read(part, [&](const Groups &groups) {
      groups.forEachSlice(recordBytes, workspace, [&](const Groups &slice) {
        held.add(part, slice.copy(recordBytes, getPool(workspace.options)));
      });
    });
  });
  parts = {};
  return joinIfSmall(held.take(), workspace);
}

//===----------------------------------------------------------------------===//
// Records
//===----------------------------------------------------------------------===//

PooledArray<uint32_t> RecordType::listGroups(const uint8_t *records,
                                             size_t count,
                                             arrow::MemoryPool *pool) const {
  PooledArray<uint32_t> numbers(count, pool);
  uint32_t *next = numbers.data();
  const auto *counts = reinterpret_cast<const char *>(records);
  // Whether a group exists is hard to predict, so this does not branch.
  for (size_t group = 0, at = countOffset, step = bytes; group < count;
       ++group, at += step) {
    *next = group;
    next += loadAs<uint64_t>(counts + at) != 0;
  }
  numbers.truncate(next - numbers.data());
  return numbers;
}

BufferPtr RecordType::take(const uint8_t *records, RowNumbers numbers,
                           arrow::MemoryPool *pool) const {
  int64_t count = numbers.empty() ? 0 : int64_t{numbers.back()} + 1;
  return takeRows(viewRecords(arrow::Buffer::Wrap(records, count * bytes),
                              bytes, count),
                  numbers, pool)
      ->buffers[1];
}

BufferPtr RecordType::allocate(size_t count, arrow::MemoryPool *pool) const {
  BufferPtr records = allocateBytes(static_cast<int64_t>(count * bytes), pool);
  seed(records->mutable_data(), count);
  return records;
}
