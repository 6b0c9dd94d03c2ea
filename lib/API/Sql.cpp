// Gives the SQL translator the tables' schemas, and remembers its plans.

#include "Columns/Types.h"
#include "Functions/TimeZone.h"
#include "Planning/AnalyzedPlan.h"
#include "SQL/Translate.h"
#include "Support/Cache.h"
#include "Support/Cancellation.h"
#include "Support/TextDigest.h"
#include "Tables/TableImpl.h"
#include "segfold/Plan.h"

#include <arrow/api.h>

using namespace segfold;

/// As in DuckDB, a repeated time is the later one, and a skipped time has the
/// offset from before the gap.
static int64_t getOffset(const std::string &zone, int64_t seconds) {
  return seconds -
         TimeZone(zone).getInstant(seconds, TimeZone::Skipped::OffsetBeforeGap);
}

static sql::Schema importSchema(const arrow::Schema &stored) {
  sql::Schema schema{stored.field_names()};
  for (const std::shared_ptr<arrow::Field> &field : stored.fields()) {
    std::optional<ColumnType> type = getColumnType(*field->type());
    schema.types.push_back(
        {type, type ? type->str() : field->type()->ToString()});
    if (field->type()->id() == arrow::Type::NA)
      schema.types.back().reason =
          "it has no values to tell its type; for CSV, pass --type " +
          field->name() + "=TYPE";
    else if (field->metadata())
      schema.types.back().reason = field->metadata()->Get(kWhyType).ValueOr("");
  }
  return schema;
}

static sql::Catalog readCatalog(const sql::Query &query, const Tables &tables,
                                const RunOptions &options) {
  std::vector<std::string> identifiers = query.getIdentifiers();
  sql::Catalog catalog{{}, getOffset};
  // The call that reads the rows gives the notices.
  RunOptions quiet = options;
  quiet.log = nullptr;
  auto poll = [&] { Progress(options).add(0); };
  for (auto [stored, mayUseAnyColumn] : query.getStoredTables()) {
    const sql::TableRef &reference = *stored;
    std::optional<Table> table;
    try {
      table = findTable(tables, reference.name.text, options);
    } catch (const Error &error) {
      query.fail(error.code(), reference.name.at, error.what());
    }
    Snapshot snapshot = Table::Impl::takeSnapshot(*table, quiet);
    std::vector<std::string> names = identifiers;
    if (mayUseAnyColumn)
      for (const SourcePtr &source : snapshot.sources)
        llvm::append_range(names, source->getColumns(identifiers, poll));
    catalog.schemas[reference.number] =
        importSchema(*snapshot.getSchema(names, poll));
  }
  return catalog;
}

/// Returns a digest of all that a translation depends on.
static std::string getKey(const sql::Query &query,
                          const sql::Catalog &catalog) {
  std::string parts;
  auto add = [&](std::string_view text) {
    parts.append(std::to_string(text.size()) + ":").append(text);
  };
  add(query.text);
  for (const auto &[number, schema] : catalog.schemas) {
    add(std::to_string(schema.names.size()));
    for (auto [name, type] : llvm::zip_equal(schema.names, schema.types)) {
      add(name);
      add(type.name);
      add(type.reason.empty() ? "" : "inferred");
    }
  }
  return getDigest(parts);
}

Plan Plan::fromSql(std::string_view text, const Tables &tables,
                   const RunOptions &options) {
  // It is never destroyed: other threads may still use it while one exits.
  static auto *plans = new Cache<const AnalyzedPlan>(256);
  sql::Query query(text);
  sql::Catalog catalog = readCatalog(query, tables, options);
  return Plan(plans->get(getKey(query, catalog), [&] {
    return AnalyzedPlan::parse(sql::translate(query, catalog), "plan");
  }));
}
