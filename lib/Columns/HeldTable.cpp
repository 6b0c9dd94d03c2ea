// A result that may be larger than memory.

#include "Columns/HeldTable.h"

#include "Columns/ArrowErrors.h"
#include "llvm/ADT/STLExtras.h"

#include <arrow/api.h>

using namespace segfold;

HeldTable::HeldTable(std::shared_ptr<arrow::Schema> types, HeldChunks held)
    : plain(std::move(types)), chunks(std::move(held)), schema(plain) {
  if (llvm::any_of(chunks, [](const HeldChunk &chunk) {
        return chunk.getBytes() > INT32_MAX;
      }))
    return;
  arrow::FieldVector fields = plain->fields();
  for (std::shared_ptr<arrow::Field> &field : fields)
    if (arrow::Type::type id = field->type()->id();
        arrow::is_large_binary_like(id))
      field = field->WithType(
          id == arrow::Type::LARGE_STRING ? arrow::utf8() : arrow::binary());
  schema = arrow::schema(fields);
}

static Data shortenOffsets(const arrow::ArrayData &text,
                           const std::shared_ptr<arrow::DataType> &type,
                           arrow::MemoryPool *pool) {
  const auto *wide = text.GetValues<int64_t>(1);
  Scratch<int32_t> offsets(text.length + 1, pool);
  std::transform(wide, wide + offsets.size(), offsets.begin(),
                 [first = wide[0]](int64_t at) { return at - first; });
  return arrow::ArrayData::Make(
      type, text.length,
      {copyValidity(text, pool), offsets.buffer,
       arrow::SliceBuffer(text.buffers[2], wide[0], offsets.back())});
}

std::shared_ptr<arrow::RecordBatch>
HeldTable::read(size_t index, arrow::MemoryPool *pool) const {
  Chunk chunk = chunks[index].read(pool);
  for (auto [column, field] : llvm::zip_equal(chunk.columns, schema->fields()))
    if (arrow::is_binary_like(field->type()->id()))
      column = shortenOffsets(*column, field->type(), pool);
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
