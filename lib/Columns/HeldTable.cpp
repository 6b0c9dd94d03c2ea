// A result that may be larger than memory.

#include "Columns/HeldTable.h"

#include "Columns/ArrowErrors.h"
#include "llvm/ADT/STLExtras.h"

#include <arrow/api.h>

using namespace segfold;

static std::shared_ptr<arrow::DataType>
getShortType(const arrow::DataType &type) {
  return type.id() == arrow::Type::LARGE_STRING ? arrow::utf8()
                                                : arrow::binary();
}

HeldTable::HeldTable(std::shared_ptr<arrow::Schema> types, HeldChunks held)
    : plain(std::move(types)), chunks(std::move(held)), schema(plain) {
  if (llvm::any_of(chunks, [](const HeldChunk &chunk) {
        return chunk.getBytes() > INT32_MAX;
      }))
    return;
  arrow::FieldVector fields = plain->fields();
  for (std::shared_ptr<arrow::Field> &field : fields)
    if (arrow::is_large_binary_like(field->type()->id()))
      field = field->WithType(getShortType(*field->type()));
  schema = arrow::schema(fields);
}

/// With a workspace it uses its threads.
static Data preferShortOffsets(const Data &text, arrow::MemoryPool *pool,
                               Workspace *workspace) {
  if (!arrow::is_large_binary_like(text->type->id()))
    return text;
  const auto *wide = text->GetValues<int64_t>(1);
  if (wide[text->length] - wide[0] > INT32_MAX)
    return text;
  PooledArray<int32_t> offsets(text->length + 1, pool);
  auto shorten = [&](size_t first, size_t end) {
    std::transform(wide + first, wide + end, &offsets[first],
                   [start = wide[0]](int64_t at) { return at - start; });
  };
  workspace ? workspace->forEachRange(offsets.size(), shorten)
            : shorten(0, offsets.size());
  return arrow::ArrayData::Make(
      getShortType(*text->type), text->length,
      {copyValidity(*text, pool), offsets.buffer,
       arrow::SliceBuffer(text->buffers[2], wide[0], offsets.back())});
}

std::shared_ptr<arrow::RecordBatch>
HeldTable::read(size_t index, arrow::MemoryPool *pool) const {
  Chunk chunk = chunks[index].read(pool);
  for (auto [column, field] : llvm::zip_equal(chunk.columns, schema->fields()))
    if (arrow::is_binary_like(field->type()->id()))
      column = preferShortOffsets(column, pool, nullptr);
  return arrow::RecordBatch::Make(schema, chunk.rows, std::move(chunk.columns));
}

void HeldTable::forEachBatch(
    llvm::function_ref<void(const arrow::RecordBatch &)> consume) const {
  for (size_t chunk = 0; chunk < chunks.size(); ++chunk)
    consume(*read(chunk, arrow::default_memory_pool()));
}

std::shared_ptr<arrow::Table> HeldTable::load(Workspace &workspace) const {
  arrow::MemoryPool *pool = getPool(workspace.options);
  if (chunks.empty())
    return check(arrow::Table::MakeEmpty(schema, pool));
  arrow::RecordBatchVector batches(chunks.size());
  workspace.forEach(chunks.size(),
                    [&](size_t chunk) { batches[chunk] = read(chunk, pool); });
  return check(arrow::Table::FromRecordBatches(schema, batches));
}

std::shared_ptr<arrow::Table> HeldTable::loadWhole(Workspace &workspace) && {
  if (chunks.size() < 2 ||
      llvm::any_of(chunks, std::mem_fn(&HeldChunk::isSpilled)))
    return load(workspace);
  arrow::MemoryPool *pool = getPool(workspace.options);
  // Each column's pieces are freed before the next is joined.
  std::vector<std::vector<Chunk>> pieces(plain->num_fields());
  for (const HeldChunk &held : std::exchange(chunks, {}))
    for (Chunk chunk = held.read(pool);
         auto [column, data] : llvm::zip_equal(pieces, chunk.columns))
      column.push_back({chunk.rows, {data}});
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (auto [field, column] : llvm::zip_equal(plain->fields(), pieces)) {
    Data whole =
        concatenate(std::exchange(column, {}), pool, &workspace).columns[0];
    columns.push_back(
        arrow::MakeArray(preferShortOffsets(whole, pool, &workspace)));
    fields.push_back(field->WithType(columns.back()->type()));
  }
  return arrow::Table::Make(arrow::schema(fields), columns);
}
