// Turns the arrays of any source into the columns that a plan asks for.

#include "Runtime/Source.h"

#include "Store/ArrowErrors.h"
#include "Store/Types.h"

#include <arrow/api.h>

using namespace segfold;

uint64_t Reader::countRows(size_t piece) {
  uint64_t rows = 0;
  read(piece, [&](const Batch &batch) { rows += batch.rows; });
  return rows;
}

ColumnLoader::ColumnLoader(const arrow::Schema &schema,
                           llvm::ArrayRef<ColumnRequest> requests,
                           std::string name, arrow::MemoryPool *pool)
    : requests(requests), name(std::move(name)), pool(pool),
      dictionaries(requests.size()) {
  std::vector<int> wanted;
  for (const ColumnRequest &request : requests)
    wanted.push_back(findField(schema, request.name, this->name));
  fields = wanted;
  llvm::sort(fields);
  fields.erase(llvm::unique(fields), fields.end());
  for (int field : wanted)
    positions.push_back(llvm::lower_bound(fields, field) - fields.begin());
}

ValuesPtr ColumnLoader::convert(size_t request,
                                std::shared_ptr<arrow::Array> stored) {
  const ColumnType &type = requests[request].type;
  arrow::Type::type id = stored->type_id();
  // Text and bytes are read in whichever layout they come.
  bool isReadable =
      type.isBytes() && getColumnType(*stored->type()) == type &&
      (arrow::is_base_binary_like(id) || arrow::is_binary_view_like(id));
  if (std::shared_ptr<arrow::DataType> plain = getArrowType(type);
      !isReadable && !plain->Equals(*stored->type()))
    stored = castExactly(
        stored, plain,
        llvm::formatv("column '{0}' of {1}", requests[request].name, name)
            .str(),
        pool);
  return std::make_shared<Values>(stored->data(), pool);
}

/// Batches that came through Arrow's C interface share a dictionary's memory,
/// but not its object.
static bool isSameMemory(const arrow::ArrayData &a, const arrow::ArrayData &b) {
  auto addressOf = [](const BufferPtr &buffer) {
    return buffer ? buffer->data() : nullptr;
  };
  return a.offset == b.offset && a.length == b.length && a.child_data.empty() &&
         !a.dictionary && a.type->Equals(*b.type) &&
         std::ranges::equal(a.buffers, b.buffers, {}, addressOf, addressOf);
}

Column ColumnLoader::load(size_t request,
                          const std::shared_ptr<arrow::Array> &stored) {
  if (stored->type_id() != arrow::Type::DICTIONARY)
    return {convert(request, stored)};
  const auto &coded = static_cast<const arrow::DictionaryArray &>(*stored);
  std::lock_guard lock(mutex);
  auto &[original, labels] = dictionaries[request];
  if (!original || !isSameMemory(*original, *stored->data()->dictionary)) {
    labels = convert(request, coded.dictionary());
    original = stored->data()->dictionary;
  }
  return {labels, {std::make_shared<Values>(coded.indices()->data(), pool)}};
}

void ColumnLoader::load(const arrow::RecordBatch &stored,
                        llvm::function_ref<void(Batch)> consume) {
  for (int64_t first = 0; first < stored.num_rows(); first += kBatchRows) {
    Batch batch{std::min(kBatchRows, stored.num_rows() - first)};
    for (auto [request, position] : llvm::enumerate(positions))
      batch.columns.push_back(load(
          request,
          stored.column(static_cast<int>(position))->Slice(first, batch.rows)));
    consume(std::move(batch));
  }
}
