// Makes tables, and finds their sources.

#include "Columns/ArrowErrors.h"
#include "Columns/Structs.h"
#include "Columns/Types.h"
#include "Formats/Csv/CsvSource.h"
#include "Formats/Text/TextTypes.h"
#include "Support/Advice.h"
#include "Support/Names.h"
#include "Support/RandomId.h"
#include "Tables/ColumnChecks.h"
#include "Tables/Paths.h"
#include "Tables/StoreSource.h"
#include "Tables/TableImpl.h"

#include <arrow/api.h>

using namespace segfold;

static std::string adviseOnLacking() {
  return llvm::formatv("pass {0} to read it as null in the files that lack it",
                       adviseUnion());
}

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

Table segfold::findTable(const Tables &tables, const std::string &name,
                         const RunOptions &options) {
  auto names = llvm::to_vector(llvm::make_first_range(tables));
  llvm::SmallVector<size_t, 1> found = findName(names, name);
  if (found.empty() && isPathName(name))
    return Table(std::vector<std::filesystem::path>{name},
                 {.csv = options.csv, .unionByName = options.unionByName});
  if (found.empty())
    fail(ErrorCode::NotFound, "no table '{0}' was given{1}", name,
         suggestName(names, name));
  if (found.size() > 1)
    fail(ErrorCode::InvalidArgument,
         "{0} tables are named '{1}', apart from letter case", found.size(),
         name);
  return tables.at(names[found[0]]);
}

Snapshot Table::Impl::takeSnapshot(const Table &table,
                                   const RunOptions &options) {
  const Impl &impl = *table.impl;
  if (impl.memory)
    return {{impl.memory}, impl.memory, impl.keptId, impl.memory->getRows()};
  if (!impl.pinned.empty())
    return {impl.pinned};
  return {.sources =
              findSources(impl.paths, impl.options, impl.folderKeys, options),
          .isPart = impl.folderKeys.has_value()};
}

Table Table::Impl::asPart(Table table, std::vector<std::string> folderKeys) {
  auto copy = std::make_shared<Impl>(*table.impl);
  copy->folderKeys = std::move(folderKeys);
  table.impl = copy;
  return table;
}

Table Table::Impl::pin(Table table, const RunOptions &options) {
  if (!table.impl->memory) {
    auto copy = std::make_shared<Impl>(*table.impl);
    copy->pinned = takeSnapshot(table, options).sources;
    table.impl = copy;
  }
  return table;
}

Table Table::Impl::pin(Table files, const RunOptions &options,
                       const Table &empty) {
  auto copy = std::make_shared<Impl>(*pin(files, options).impl);
  copy->pinned.push_back(empty.impl->memory);
  files.impl = copy;
  return files;
}

Table Table::Impl::pin(const std::shared_ptr<const OpenStore> &store) {
  Table table(std::vector{store->directory.root});
  auto copy = std::make_shared<Impl>(*table.impl);
  copy->pinned = listStoreSources(store);
  table.impl = copy;
  return table;
}

std::unique_ptr<Reader> Snapshot::open(size_t source, const ScanRequest &scan,
                                       arrow::MemoryPool *pool) const {
  expectToOpen(sources, source);
  try {
    return sources[source]->open(scan, pool);
  } catch (const Error &error) {
    if (error.code() != ErrorCode::NotFound)
      throw;
    sources[source]->checkUnchanged();
    // An earlier source has been opened, so the name is not misspelt.
    std::string advice = source ? "; " + adviseOnLacking() : "";
    std::vector<std::string> names = scan.getNames(),
                             own = sources[source]->findColumns(names, nullptr);
    auto lacking = llvm::find_if(names, [&](const std::string &name) {
      return findName(own, name).empty();
    });
    if (lacking == names.end())
      advice.clear();
    else if (!source)
      advice = adviseOnColumn(*lacking);
    throw Error(source ? ErrorCode::SchemaMismatch : ErrorCode::NotFound,
                error.what() + advice);
  }
}

std::string Snapshot::adviseOnColumn(const std::string &name) const {
  for (const SourcePtr &source :
       llvm::ArrayRef(sources).slice(!sources.empty()))
    if (!findName(source->findColumns(name, nullptr), name).empty())
      return llvm::formatv("; {0} has it, so {1}", source->identity.name,
                           adviseOnLacking());
  return "";
}

namespace {
/// What the sources say of one column's type.
struct MergedField {
  void add(const arrow::Field &field, bool isInferred) {
    if (isInferred)
      inferred = widenInferred(inferred, field.type());
    else
      stored = widen(stored, field.type());
    if (!note && (isInferred || isFromFolder(field)))
      note = field.metadata();
    isBeyondNanoseconds |=
        field.metadata() && field.metadata()->Contains(kBeyondNanoseconds);
  }

  /// Inferred types yield to stored ones: 7 in a CSV file may well be text.
  std::shared_ptr<arrow::Field> finish(const std::string &name) const {
    std::shared_ptr<arrow::DataType> type = widen(stored, inferred);
    if (isBeyondNanoseconds &&
        type->Equals(arrow::timestamp(arrow::TimeUnit::NANO)))
      type = arrow::timestamp(arrow::TimeUnit::MICRO);
    return arrow::field(name, type, /*nullable=*/true, note);
  }

  std::shared_ptr<arrow::DataType> stored = arrow::null(),
                                   inferred = arrow::null();
  std::shared_ptr<const arrow::KeyValueMetadata> note;
  bool isBeyondNanoseconds = false;
};
} // namespace

static std::shared_ptr<arrow::Schema>
mergeSchemas(llvm::ArrayRef<SourcePtr> sources,
             llvm::function_ref<std::shared_ptr<arrow::Schema>(Source &)> get) {
  std::vector<std::string> names;
  std::vector<MergedField> merged;
  // Whether the sources so far would read a new column as null.
  bool takesMore = true;
  for (auto [place, source] : llvm::enumerate(sources)) {
    expectToOpen(sources, place);
    std::shared_ptr<arrow::Schema> schema = get(*source);
    std::vector<std::string> own = schema->field_names();
    std::vector<bool> isKnown(own.size());
    for (auto [name, field] : llvm::zip_equal(names, merged))
      for (size_t index : findName(own, name)) {
        field.add(*schema->fields()[index], source->infersTypes());
        isKnown[index] = true;
      }
    for (auto [field, known] : llvm::zip_equal(schema->fields(), isKnown))
      if (takesMore && !known) {
        names.push_back(field->name());
        merged.emplace_back().add(*field, source->infersTypes());
      }
    takesMore &= source->mayOmitColumns() || own.empty();
  }
  arrow::FieldVector fields;
  for (auto [name, field] : llvm::zip_equal(names, merged))
    fields.push_back(field.finish(name));
  return arrow::schema(fields);
}

std::shared_ptr<arrow::Schema>
Snapshot::getSchema(const Source::SchemaRequest &request) const {
  return mergeSchemas(
      sources, [&](Source &source) { return source.getSchema(request); });
}

std::shared_ptr<arrow::Schema>
Snapshot::getStructFields(const Source::SchemaRequest &request) const {
  return mergeSchemas(sources, [&](Source &source) {
    std::shared_ptr<arrow::Schema> own = source.getSchema(request);
    arrow::FieldVector all = addStructFields(*own)->fields();
    return arrow::schema(
        arrow::FieldVector(all.begin() + own->num_fields(), all.end()));
  });
}

std::shared_ptr<arrow::Schema>
Snapshot::getWholeSchema(Source::Poll poll, const RunOptions &options) const {
  checkDeclaredColumns(sources, poll);
  return mergeSchemas(sources, [&](Source &source) {
    return source.getSchema({source.getColumns({}, poll), poll, &options});
  });
}
