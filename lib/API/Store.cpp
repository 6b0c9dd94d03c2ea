// The facade of stores.

#include "segfold/Store.h"

#include "Runtime/CsvSource.h"
#include "Runtime/Paths.h"
#include "Runtime/TableImpl.h"
#include "Store/Append.h"
#include "Store/ArrowErrors.h"
#include "Store/Compact.h"
#include "Store/Types.h"
#include "Support/Cancellation.h"
#include "Support/Names.h"

#include <arrow/api.h>

using namespace segfold;

/// Once a folder is a store, a query of it reads only the store's rows.
static void requireNoOtherData(const std::filesystem::path &folder) {
  std::vector<std::filesystem::path> parts;
  try {
    if (std::error_code ignored; std::filesystem::is_directory(folder, ignored))
      parts = findParts(folder);
  } catch (const Error &error) {
    if (error.code() != ErrorCode::NotFound)
      throw;
  }
  if (!parts.empty() && !Directory::isStore(folder))
    fail(ErrorCode::InvalidArgument,
         "a new store in '{0}' would hide '{1}'; name another folder, and "
         "append this one to it",
         folder.string(), parts[0].string());
}

static StoreSchema chooseSchema(const Snapshot &rows, const RunOptions &run) {
  std::shared_ptr<arrow::Schema> given =
      rows.getWholeSchema([&] { checkCancelled(run.cancellation); });
  StoreSchema schema{given->field_names()};
  if (schema.names.empty())
    fail(ErrorCode::InvalidArgument, "expected at least one column to append");
  auto hasNoValues = [](const std::shared_ptr<arrow::Field> &field) {
    return field->type()->id() == arrow::Type::NA;
  };
  if (llvm::all_of(given->fields(), hasNoValues))
    fail(ErrorCode::InvalidArgument,
         "the first append fixes a store's types, but no column has a value to "
         "tell its type; for CSV, pass --type COL=TYPE");
  for (const std::shared_ptr<arrow::Field> &field : given->fields()) {
    findField(*given, field->name(), "the table");
    if (hasNoValues(field) && run.log)
      run.log("the column '" + field->name() +
              "' has no values, so the store holds it as text");
    std::optional<ColumnType> type = hasNoValues(field)
                                         ? ColumnType{ColumnType::Kind::Text}
                                         : getColumnType(*field->type());
    if (!type)
      fail(ErrorCode::Unsupported,
           "a store cannot hold the column '{0}', of type {1}", field->name(),
           field->type()->ToString());
    schema.types.push_back(*type);
  }
  return schema;
}

/// Reading would not notice a column that the store lacks, and so would lose
/// it.
static void matchColumns(Source &source, const StoreSchema &schema) {
  auto *csv = dynamic_cast<CsvSource *>(&source);
  std::vector<std::string> names =
      csv ? csv->getColumns(schema.names) : source.getSchema({})->field_names();
  std::vector<bool> isStored(names.size());
  for (const std::string &name : schema.names) {
    llvm::SmallVector<size_t, 1> found = findName(names, name);
    if (found.empty())
      fail(ErrorCode::SchemaMismatch, "{0} lacks the store's column '{1}'{2}",
           source.identity.name, name, suggestName(names, name));
    isStored[found[0]] = true;
  }
  for (auto [name, stored] : llvm::zip_equal(names, isStored))
    if (!stored)
      fail(ErrorCode::SchemaMismatch,
           "{0} has the column '{1}', which the store lacks",
           source.identity.name, name);
}

static void readRows(
    const Snapshot &table, const StoreSchema &schema, const RunOptions &options,
    llvm::function_ref<void(std::shared_ptr<arrow::RecordBatch>)> consume) {
  arrow::MemoryPool *pool = getPool(options);
  std::shared_ptr<arrow::Schema> stored = schema.getStored();
  std::vector<ColumnRequest> requests;
  for (auto [name, type] : llvm::zip_equal(schema.names, schema.types))
    requests.push_back({.name = name, .type = type, .isForStore = true});
  Progress progress(options);
  auto convert = [&](const Batch &batch) {
    arrow::ArrayVector columns;
    for (auto [column, field] :
         llvm::zip_equal(batch.columns, stored->fields())) {
      std::string subject = "column '" + field->name() + "'";
      columns.push_back(castExactly(arrow::MakeArray(flatten(column, pool)),
                                    field->type(), subject, pool));
      check(columns.back()->ValidateFull(), subject, ErrorCode::SchemaMismatch);
    }
    consume(arrow::RecordBatch::Make(stored, batch.rows, columns));
    progress.add(batch.rows);
  };
  for (const SourcePtr &source : table.sources) {
    matchColumns(*source, schema);
    std::unique_ptr<Reader> reader = source->open(requests, pool);
    for (size_t piece = 0; piece < reader->countPieces(); ++piece)
      reader->read(piece, convert);
    source->checkUnchanged();
  }
}

std::vector<Segment> Store::append(const Table &rows,
                                   const AppendOptions &options,
                                   const RunOptions &run) const {
  Directory store(FileSystem::getReal(), path, run);
  Snapshot table = Table::Impl::takeSnapshot(rows, run);
  // This repeats only if another process creates the store meanwhile.
  while (true) {
    std::optional<StoreSchema> schema = store.readSchema();
    if (!schema) {
      requireNoOtherData(path);
      schema = chooseSchema(table, run);
    }
    auto produce = [&](auto consume) {
      readRows(table, *schema, run, consume);
    };
    if (auto segments = appendRows(store, *schema, produce, options))
      return *segments;
  }
}

CompactReport Store::compact(const CompactOptions &options,
                             const RunOptions &run) const {
  return compactStore(Directory(FileSystem::getReal(), path, run), options);
}

StoreSummary Store::inspect(const RunOptions &run) const {
  Directory store(FileSystem::getReal(), path, run);
  Contents contents = store.read();
  StoreSummary summary;
  for (auto [name, type] :
       llvm::zip_equal(contents.schema.names, contents.schema.types))
    summary.columns.emplace_back(name, type.str());
  if (contents.partition) {
    summary.partedBy = contents.partition->footer.partedBy;
    summary.partitionRows = contents.partition->footer.rows;
  }
  for (const SegmentName &name : contents.pending) {
    Footer footer;
    try {
      footer = store.openSegment(name, contents.schema).footer;
    } catch (const Error &error) {
      store.log(error.what());
    }
    summary.pending.push_back({name.path, footer.rows, footer.bytes});
  }
  return summary;
}
