// Turns the arrays of any source into the columns that a plan asks for.

#include "Formats/Source.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Rows.h"
#include "Columns/Structs.h"
#include "Columns/Types.h"
#include "Columns/Visit.h"
#include "Formats/Storage/Volume.h"

#include <arrow/api.h>

using namespace segfold;

bool segfold::isFromFolder(const arrow::Field &field) {
  return field.metadata() && field.metadata()->Contains(kFromFolder);
}

uint64_t Reader::countRows(size_t piece) {
  if (std::optional<uint64_t> known = describe(piece).rows)
    return *known;
  uint64_t rows = 0;
  read(piece, [&](const Batch &batch) { rows += batch.rows; });
  return rows;
}

std::vector<std::string> Source::getColumns(llvm::ArrayRef<std::string>,
                                            Poll poll) {
  return getSchema({.poll = poll})->field_names();
}

void segfold::expectToOpen(llvm::ArrayRef<SourcePtr> sources, size_t index) {
  for (const SourcePtr &source : lookAhead(sources, index))
    if (const Location *file = source->getLocation())
      file->volume->expect(file->path, source->infersTypes()
                                           ? Volume::Need::FirstBytes
                                           : Volume::Need::LastBytes);
}

void segfold::checkAllUnchanged(llvm::ArrayRef<SourcePtr> sources) {
  for (auto [index, source] : llvm::enumerate(sources)) {
    for (const SourcePtr &later : lookAhead(sources, index))
      if (const Location *file = later->getLocation())
        file->volume->expect(file->path, Volume::Need::NewStatus);
    source->checkUnchanged();
  }
}

ColumnLoader::ColumnLoader(const arrow::Schema &schema,
                           llvm::ArrayRef<ColumnRequest> requests,
                           std::string name, arrow::MemoryPool *pool)
    : requests(requests), name(std::move(name)), pool(pool),
      dictionaries(requests.size()) {
  std::vector<int> wanted;
  std::vector<StructField> leaves = listStructFields(schema);
  std::shared_ptr<arrow::Schema> all =
      leaves.empty() ? nullptr : addStructFields(schema);
  for (const ColumnRequest &request : requests) {
    int field = findField(all ? *all : schema, request.name, this->name);
    std::vector<int> path = {field};
    if (field >= schema.num_fields())
      path = leaves[field - schema.num_fields()].path;
    wanted.push_back(path[0]);
    paths.emplace_back(path.begin() + 1, path.end());
  }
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

Column ColumnLoader::loadLabels(size_t request, const Data &dictionary) {
  std::lock_guard lock(mutex);
  auto &[original, labels] = dictionaries[request];
  if (!original || !isSameMemory(*original, *dictionary)) {
    labels = loadArray(request, arrow::MakeArray(dictionary));
    original = dictionary;
  }
  return labels;
}

/// Gives each row the number of its run, so long text is not copied.
Column ColumnLoader::loadRuns(size_t request,
                              const arrow::RunEndEncodedArray &runs) {
  arrow::Int32Builder numbers(pool);
  check(numbers.Reserve(runs.length()));
  std::shared_ptr<arrow::Array> stored = check(runs.LogicalRunEnds(pool));
  Values ends(stored->data(), pool);
  visitIntegers(ends.getLane(), [&](auto end) {
    for (int32_t run = 0; run < ends.getLength(); ++run)
      while (numbers.length() < static_cast<int64_t>(end[run]))
        check(numbers.Append(run));
  });
  Column column = loadArray(request, runs.LogicalValues());
  column.codes.insert(
      column.codes.begin(),
      std::make_shared<Values>(check(numbers.Finish())->data(), pool));
  // Kernels read plain numbers faster than they gather them.
  if (requests[request].type.isBytes())
    return column;
  return {std::make_shared<Values>(makePlain(column, pool), pool)};
}

Column ColumnLoader::load(size_t request,
                          const std::shared_ptr<arrow::Array> &stored) {
  std::shared_ptr<arrow::Array> array = stored;
  for (int child : paths[request])
    array =
        check(static_cast<const arrow::StructArray &>(*array).GetFlattenedField(
            child, pool));
  return loadArray(request, array);
}

Column ColumnLoader::loadArray(size_t request,
                               const std::shared_ptr<arrow::Array> &stored) {
  switch (stored->type_id()) {
  case arrow::Type::EXTENSION:
    return loadArray(
        request, static_cast<const arrow::ExtensionArray &>(*stored).storage());
  case arrow::Type::RUN_END_ENCODED:
    return loadRuns(request,
                    static_cast<const arrow::RunEndEncodedArray &>(*stored));
  case arrow::Type::DICTIONARY: {
    const auto &coded = static_cast<const arrow::DictionaryArray &>(*stored);
    Column column = loadLabels(request, stored->data()->dictionary);
    column.codes.insert(
        column.codes.begin(),
        std::make_shared<Values>(coded.indices()->data(), pool));
    return column;
  }
  default:
    return {convert(request, stored)};
  }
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
