// Sorts rows into runs, and reads them back.

#include "Store/Runs.h"

#include "Columns/ArrowErrors.h"
#include "Store/HeldColumn.h"

#include <arrow/api.h>
#include <arrow/compute/api.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/api.h>

using namespace segfold;

namespace compute = arrow::compute;
using ArrayPtr = std::shared_ptr<arrow::Array>;

RunFile::RunFile(FileSystem &fs, FileSystem::Path path,
                 std::shared_ptr<arrow::Schema> schema, uint64_t blockBytes,
                 arrow::MemoryPool *pool)
    : fs(fs), path(std::move(path)), schema(std::move(schema)),
      blockBytes(blockBytes), pool(pool),
      output(fs, this->path, /*isSummed=*/false) {}

static ArrayPtr take(const arrow::Array &values, const arrow::Array &rows,
                     compute::ExecContext &context) {
  return check(compute::Take(values, rows,
                             compute::TakeOptions::NoBoundsCheck(), &context));
}

/// Replaces text by its rank, which Arrow sorts by counting where labels are
/// few. Text with too many labels to hash is left to be sorted as it is.
static ArrayPtr rank(ArrayPtr key, uint64_t hashBytes,
                     compute::ExecContext &context) {
  key = encodeWithin(std::move(key), hashBytes, context.memory_pool());
  if (!arrow::is_dictionary(key->type_id()))
    return key;
  arrow::DictionaryArray coded(key->data());
  compute::RankOptions options;
  ArrayPtr ranks = check(compute::CallFunction("rank", {coded.dictionary()},
                                               &options, &context))
                       .make_array();
  return take(*ranks, *coded.indices(), context);
}

Run RunFile::sort(ColumnLoader load, llvm::ArrayRef<int> keys, uint64_t bytes) {
  compute::ExecContext context(pool);
  arrow::ArrayVector loaded(schema->num_fields());
  // Each sort is stable, so the most significant key comes last.
  ArrayPtr order;
  for (int key : llvm::reverse(keys)) {
    ArrayPtr ranks = rank(loaded[key] = load(key), 2 * bytes, context);
    ArrayPtr moves = check(
        compute::SortIndices(*(order ? take(*ranks, *order, context) : ranks),
                             compute::SortOrder::Ascending, &context));
    order = order ? take(*order, *moves, context) : moves;
  }

  Run run;
  for (int column = 0; column < schema->num_fields(); ++column) {
    ArrayPtr values = loaded[column] ? std::move(loaded[column]) : load(column);
    int64_t rows = values->length();
    auto step = static_cast<int64_t>(
        rows * blockBytes / std::max<uint64_t>(bytes, 1) + 1);
    for (int64_t first = 0; first < rows; first += step)
      write(run, column,
            decode(order ? take(*values, *order->Slice(first, step), context)
                         : values->Slice(first, step),
                   pool));
  }
  return run;
}

void RunFile::write(Run &run, int column, const ArrayPtr &values) {
  auto block = arrow::RecordBatch::Make(arrow::schema({schema->field(column)}),
                                        values->length(), {values});
  arrow::ipc::IpcWriteOptions options;
  options.memory_pool = pool;
  options.use_threads = false;
  int64_t offset = check(output.Tell());
  arrow::Status status =
      arrow::ipc::SerializeRecordBatch(*block, options, &output);
  output.rethrow();
  check(status);
  run.columns.resize(schema->num_fields());
  run.columns[column].push_back({offset, check(output.Tell()) - offset});
}

void RunFile::extend(Run &run, const arrow::RecordBatch &rows) {
  for (int column = 0; column < rows.num_columns(); ++column)
    write(run, column, rows.column(column));
}

void RunFile::flush() {
  output.flush();
  input = openInput(fs, path, pool);
  if (!input)
    failDeleted(path);
}

ParquetFile::Batches RunFile::read(const Run &run) const {
  return [this, &run,
          block = size_t{0}]() mutable -> std::shared_ptr<arrow::RecordBatch> {
    if (run.columns.empty() || block == run.columns[0].size())
      return nullptr;
    std::string subject = "cannot read '" + path.string() + "'";
    arrow::ipc::IpcReadOptions options;
    options.memory_pool = pool;
    options.use_threads = false;
    arrow::ArrayVector columns;
    for (auto [field, blocks] :
         llvm::zip_equal(schema->fields(), run.columns)) {
      auto [offset, bytes] = blocks[block];
      arrow::io::BufferReader message(
          check(input->ReadAt(offset, bytes), subject, ErrorCode::Io));
      columns.push_back(
          check(arrow::ipc::ReadRecordBatch(arrow::schema({field}), nullptr,
                                            options, &message),
                subject, ErrorCode::Io)
              ->column(0));
    }
    ++block;
    return arrow::RecordBatch::Make(schema, columns[0]->length(), columns);
  };
}
