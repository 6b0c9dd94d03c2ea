// Spills chunks as messages of Arrow's IPC format.

#include "Columns/HeldChunk.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Visit.h"
#include "llvm/ADT/STLExtras.h"

#include <arrow/api.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/api.h>

using namespace segfold;

HeldChunk::HeldChunk(Chunk rows, Workspace &workspace)
    : chunk(std::move(rows)), bytes(chunk.countBytes()),
      reservation(workspace.reserve(bytes)) {
  if (workspace.isFull())
    *this = HeldChunk(chunk, workspace.getSharedSpillFile(),
                      describeColumns(chunk), getPool(workspace.options));
}

HeldChunk::HeldChunk(const Chunk &chunk, Workspace::SpillFile file,
                     std::shared_ptr<arrow::Schema> schema,
                     arrow::MemoryPool *pool)
    : chunk{chunk.rows}, bytes(chunk.countBytes()), file(std::move(file)),
      schema(std::move(schema)) {
  arrow::ipc::IpcWriteOptions options;
  options.allow_64bit = true;
  options.alignment = 64;
  options.memory_pool = pool;
  options.use_threads = false;
  BufferPtr message = check(arrow::ipc::SerializeRecordBatch(
      *arrow::RecordBatch::Make(this->schema, chunk.rows, chunk.columns),
      options));
  storedBytes = message->size();
  offset = this->file->append(std::string_view(*message));
}

Chunk HeldChunk::read(arrow::MemoryPool *pool) const {
  if (!file)
    return chunk;
  PooledArray<char> message(storedBytes, pool);
  file->read(offset, {message.data(), message.size()});
  arrow::io::BufferReader stream(message.buffer);
  arrow::ipc::IpcReadOptions options;
  options.memory_pool = pool;
  options.use_threads = false;
  auto batch =
      check(arrow::ipc::ReadRecordBatch(schema, nullptr, options, &stream),
            "cannot read a temporary file", ErrorCode::Io);
  return {chunk.rows, batch->column_data()};
}

uint64_t segfold::countRows(const HeldChunks &chunks) {
  uint64_t rows = 0;
  for (const HeldChunk &chunk : chunks)
    rows += chunk.getRows();
  return rows;
}

HeldChunks segfold::joinIfSmall(HeldChunks chunks, Workspace &workspace) {
  uint64_t bytes = 0;
  for (const HeldChunk &chunk : chunks)
    bytes += chunk.getBytes();
  if (chunks.size() < 2 || countRows(chunks) > 2 * kRowsPerTask ||
      bytes > getWorkingBytes(workspace))
    return chunks;
  arrow::MemoryPool *pool = getPool(workspace.options);
  std::vector<Chunk> parts;
  for (const HeldChunk &chunk : std::exchange(chunks, {}))
    parts.push_back(chunk.read(pool));
  return {{concatenate(parts, pool), workspace}};
}

uint64_t segfold::getWorkingBytes(const Workspace &workspace) {
  // The work needs its pieces, their copy, its hash table, and its result.
  return std::clamp<uint64_t>(workspace.getThreadShare() / 6, 256 << 10,
                              64 << 20);
}

uint64_t segfold::countTaskRows(uint64_t rows, uint64_t bytes,
                                const Workspace &workspace) {
  uint64_t rowBytes = bytes / std::max<uint64_t>(rows, 1) + 1;
  return std::min(kRowsPerTask, getWorkingBytes(workspace) / rowBytes / 2);
}

size_t segfold::countRowsToCopy(llvm::ArrayRef<Column> columns, RowNumbers rows,
                                const Workspace &workspace) {
  constexpr size_t kSampledRows = 64;
  if (rows.size() <= kSampledRows)
    return kSampledRows;
  llvm::SmallVector<uint32_t, kSampledRows> sample;
  for (size_t i = 0; i < kSampledRows; ++i)
    sample.push_back(rows[i * rows.size() / kSampledRows]);
  uint64_t bytes = 1;
  for (const Column &column : columns) {
    if (arrow::is_fixed_width(column.values->data->type->id()))
      continue;
    Positions positions(column, sample, getPool(workspace.options));
    visitBytes(*column.values->data, [&](auto read) {
      for (auto [index, position] : llvm::enumerate(positions.numbers))
        bytes += positions.isValid(index) ? read(position).size() : 0;
    });
  }
  uint64_t most = std::max<uint64_t>(getWorkingBytes(workspace), 4 << 20);
  return std::max<uint64_t>(most * kSampledRows / bytes, 1);
}

std::shared_ptr<arrow::Schema> segfold::describeColumns(const Chunk &chunk) {
  arrow::FieldVector fields;
  for (const Data &column : chunk.columns)
    fields.push_back(arrow::field("", column->type));
  return arrow::schema(fields);
}

void ChunkList::add(size_t part, Chunk chunk) {
  if (chunk.rows)
    add(part, HeldChunk(std::move(chunk), workspace));
}

void ChunkList::add(size_t part, HeldChunk chunk) {
  std::lock_guard lock(mutex);
  chunks.emplace(part, std::move(chunk));
}

HeldChunks ChunkList::take() {
  HeldChunks ordered;
  for (auto &[part, chunk] : std::exchange(chunks, {}))
    ordered.push_back(std::move(chunk));
  return ordered;
}
