// Makes tables, and finds their sources.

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
  initializeArrow();
  impl = std::make_shared<Impl>(Impl{std::move(paths), nullptr, "", options});
}

Snapshot Table::Impl::takeSnapshot(const Table &table) {
  const Impl &impl = *table.impl;
  if (impl.memory)
    return {{impl.memory}, impl.memory, impl.keptId};
  return {findSources(impl.paths)};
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

std::shared_ptr<arrow::Schema>
Snapshot::getSchema(llvm::ArrayRef<std::string> names) const {
  arrow::FieldVector fields = sources.front()->getSchema(names)->fields();
  for (const SourcePtr &source : llvm::drop_begin(sources)) {
    std::shared_ptr<arrow::Schema> other = source->getSchema(names);
    std::vector<std::string> otherNames = other->field_names();
    for (std::shared_ptr<arrow::Field> &field : fields)
      for (size_t index : findName(otherNames, field->name()))
        field = field->WithType(
            widen(field->type(), other->fields()[index]->type()));
  }
  return arrow::schema(fields);
}
