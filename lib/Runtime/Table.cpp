// Makes tables, and finds their sources.

#include "Runtime/CsvSource.h"
#include "Runtime/CsvTypes.h"
#include "Runtime/Paths.h"
#include "Runtime/TableImpl.h"
#include "Store/ArrowErrors.h"
#include "Store/Types.h"
#include "Support/Names.h"
#include "Support/RandomId.h"

#include <arrow/api.h>

using namespace segfold;

Table::Table(arrow::RecordBatchReader &stream, const TableOptions &options) {
  if (options.id.has_value() != options.version.has_value())
    fail(ErrorCode::InvalidArgument,
         "expected both an id and a version, or neither");
  initializeArrow();
  std::string fresh = makeRandomId();
  SourceIdentity identity{
      SourceIdentity::Kind::Memory, options.id.value_or(fresh),
      options.version.value_or(""),
      options.id ? "the table '" + *options.id + "'" : "the table in memory"};
  impl = std::make_shared<Impl>(Impl{
      {},
      std::make_shared<MemorySource>(stream, identity, options.keepsColumns),
      options.keepsColumns ? fresh : "",
      options});
}

Table::Table(const std::shared_ptr<arrow::Table> &table,
             const TableOptions &options) {
  if (!table)
    fail(ErrorCode::InvalidArgument, "expected a table, got a null pointer");
  arrow::TableBatchReader stream(table);
  *this = Table(stream, options);
}

Table::Table(std::vector<std::filesystem::path> paths,
             const TableOptions &options) {
  if (paths.empty())
    fail(ErrorCode::InvalidArgument, "expected at least one path");
  if (options.id || options.version)
    fail(ErrorCode::InvalidArgument,
         "expected no id or version for files, which have their own");
  checkCsvOptions(options.csv);
  initializeArrow();
  impl = std::make_shared<Impl>(Impl{std::move(paths), nullptr, "", options});
}

Snapshot Table::Impl::takeSnapshot(const Table &table,
                                   const RunOptions &options) {
  const Impl &impl = *table.impl;
  if (impl.memory)
    return {{impl.memory}, impl.memory, impl.keptId};
  return {findSources(impl.paths, impl.options.csv, options)};
}

std::unique_ptr<Reader> Snapshot::open(size_t source,
                                       llvm::ArrayRef<ColumnRequest> requests,
                                       arrow::MemoryPool *pool) const {
  try {
    return sources[source]->open(requests, pool);
  } catch (const Error &error) {
    if (!source || error.code() != ErrorCode::NotFound)
      throw;
    sources[source]->checkUnchanged();
    throw Error(ErrorCode::SchemaMismatch, error.what());
  }
}

static std::shared_ptr<arrow::Schema>
mergeSchemas(llvm::ArrayRef<SourcePtr> sources,
             llvm::function_ref<std::shared_ptr<arrow::Schema>(Source &)> get) {
  // Inferred types yield to stored ones: 7 in a CSV file may well be text.
  struct Types {
    std::shared_ptr<arrow::DataType> stored, inferred;
    std::shared_ptr<const arrow::KeyValueMetadata> note;
  };
  std::shared_ptr<arrow::Schema> first = get(*sources.front());
  arrow::FieldVector fields = first->fields();
  std::vector<Types> types(fields.size(), {arrow::null(), arrow::null()});
  for (auto [position, source] : llvm::enumerate(sources)) {
    std::shared_ptr<arrow::Schema> schema = position ? get(*source) : first;
    std::vector<std::string> names = schema->field_names();
    bool isCsv = dynamic_cast<CsvSource *>(source.get());
    auto add = [&](Types &seen, size_t index) {
      const auto &type = schema->fields()[index]->type();
      if (isCsv)
        seen.inferred = widenInferred(seen.inferred, type);
      else
        seen.stored = widen(seen.stored, type);
      if (isCsv && !seen.note)
        seen.note = schema->fields()[index]->metadata();
    };
    for (auto [own, field, seen] : llvm::enumerate(fields, types)) {
      if (!position)
        add(seen, own);
      else
        for (size_t index : findName(names, field->name()))
          add(seen, index);
    }
  }
  for (auto [field, seen] : llvm::zip(fields, types)) {
    field = field->WithType(widen(seen.stored, seen.inferred));
    if (seen.note)
      field = field->WithMetadata(seen.note);
  }
  return arrow::schema(fields);
}

std::shared_ptr<arrow::Schema>
Snapshot::getSchema(llvm::ArrayRef<std::string> names,
                    llvm::function_ref<void()> poll) const {
  return mergeSchemas(sources, [&](Source &source) {
    auto *csv = dynamic_cast<CsvSource *>(&source);
    return csv ? csv->infer(names, poll) : source.getSchema(names);
  });
}

std::shared_ptr<arrow::Schema>
Snapshot::getWholeSchema(llvm::function_ref<void()> poll) const {
  checkCsvColumns(sources);
  std::shared_ptr<arrow::Schema> noted =
      mergeSchemas(sources, [&](Source &source) {
        auto *csv = dynamic_cast<CsvSource *>(&source);
        return csv ? csv->infer(csv->getColumns({}), poll)
                   : source.getSchema({});
      });
  arrow::FieldVector fields = noted->fields();
  for (std::shared_ptr<arrow::Field> &field : fields)
    if (field->metadata() && field->metadata()->Contains(kWhyText))
      field = field->RemoveMetadata();
  return arrow::schema(fields);
}
