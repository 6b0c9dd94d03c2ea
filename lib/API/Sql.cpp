// Gives the SQL translator the tables' schemas, and remembers its plans.

#include "API/Sql.h"

#include "API/Calls.h"
#include "API/PlanImpl.h"
#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Execution/Call.h"
#include "Functions/TimeZone.h"
#include "Planning/AnalyzedPlan.h"
#include "SQL/Translate.h"
#include "Support/Cache.h"
#include "Support/Cancellation.h"
#include "Support/TextDigest.h"
#include "Tables/TableImpl.h"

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
    schema.types.back().isFromFolder = isFromFolder(*field);
    if (field->type()->id() == arrow::Type::NA)
      schema.types.back().reason =
          "it has no values to tell its type; for CSV, pass --type " +
          field->name() + "=TYPE";
    else if (field->metadata())
      schema.types.back().reason = field->metadata()->Get(kWhyType).ValueOr("");
  }
  return schema;
}

/// Returns the tables that a query reads, by its names for them, and pinned.
static Tables pinTables(const sql::Query &query, const Tables &tables,
                        const RunOptions &options) {
  Tables pinned;
  for (sql::StoredTable stored : query.getStoredTables()) {
    const sql::Token &name = stored.reference->name;
    std::optional<Table> table;
    try {
      table = findTable(tables, name.text, options);
    } catch (const Error &error) {
      query.fail(error.code(), name.at, error.what());
    }
    if (!pinned.contains(name.text))
      pinned.emplace(name.text, Table::Impl::pin(*table, options));
  }
  return pinned;
}

static sql::Catalog readCatalog(const sql::Query &query, const Tables &pinned,
                                const RunOptions &options, bool mayGuess) {
  std::vector<std::string> identifiers = query.getIdentifiers();
  sql::Catalog catalog{{}, getOffset};
  auto poll = [&] { Progress(options).add(0); };
  for (auto [reference, mayUseAnyColumn] : query.getStoredTables()) {
    Snapshot snapshot =
        Table::Impl::takeSnapshot(pinned.at(reference->name.text));
    std::vector<std::string> names = identifiers;
    if (mayUseAnyColumn)
      for (const SourcePtr &source : snapshot.sources)
        llvm::append_range(names, source->getColumns(identifiers, poll));
    catalog.schemas[reference->number] =
        importSchema(*snapshot.getSchema({names, poll, &options, mayGuess}));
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
  for (const auto &[name, parameter] : query.parameters) {
    add(name);
    add(parameter.value);
    add(std::to_string(static_cast<int>(parameter.type)));
  }
  for (const auto &[number, schema] : catalog.schemas) {
    add(std::to_string(schema.names.size()));
    for (auto [name, type] : llvm::zip_equal(schema.names, schema.types)) {
      add(name);
      add(type.name);
      add(type.reason.empty() ? "" : "inferred");
      add(type.isFromFolder ? "folder" : "");
    }
  }
  return getDigest(parts);
}

static Plan translateQuery(const sql::Query &query, const Tables &pinned,
                           const RunOptions &options, bool mayGuess = false) {
  // It is never destroyed: other threads may still use it while one exits.
  static auto *plans = new Cache<const AnalyzedPlan>(256);
  sql::Catalog catalog = readCatalog(query, pinned, options, mayGuess);
  return Plan::Impl::wrap(plans->get(getKey(query, catalog), [&] {
    return AnalyzedPlan::parse(sql::translate(query, catalog), "plan");
  }));
}

static HeldTable explainPlan(const Plan &plan, const Tables &tables,
                             const RunOptions &options) {
  Workspace workspace(options);
  arrow::LargeStringBuilder lines(getPool(options));
  check(lines.AppendValues(
      Call(*Plan::Impl::of(plan), workspace).explain(tables)));
  Data column = check(lines.Finish())->data();
  return {arrow::schema({arrow::field("plan", column->type)}),
          {{{column->length, {column}}, workspace}}};
}

Plan Plan::fromSql(std::string_view text, const Tables &tables,
                   const RunOptions &options, const Parameters &parameters) {
  sql::Query query(text, parameters);
  if (query.explainAt)
    query.refuse(*query.explainAt, "making a plan of an EXPLAIN");
  // The call that reads the rows gives the notices.
  RunOptions quiet = options;
  quiet.log = nullptr;
  return translateQuery(query, pinTables(query, tables, quiet), options);
}

static bool hasInferredTypes(const Tables &pinned) {
  return llvm::any_of(llvm::make_second_range(pinned), [](const Table &table) {
    return llvm::any_of(Table::Impl::takeSnapshot(table).sources,
                        std::mem_fn(&Source::infersTypes));
  });
}

std::optional<HeldTable>
segfold::useSql(std::string_view text, const Tables &tables,
                const RunOptions &options, const Parameters &parameters,
                llvm::function_ref<void(const Plan &, const Tables &)> use) {
  sql::Query query(text, parameters);
  Tables pinned = pinTables(query, tables, options);
  std::optional<Plan> guessed;
  std::exception_ptr failure;
  if (!query.explainAt && hasInferredTypes(pinned))
    try {
      guessed = translateQuery(query, pinned, options, /*mayGuess=*/true);
      use(*guessed, pinned);
    } catch (const Error &error) {
      if (error.code() == ErrorCode::Cancelled)
        throw;
      failure = std::current_exception();
    }

  Plan plan = translateQuery(query, pinned, options);
  if (query.explainAt)
    return explainPlan(plan, pinned, options);
  if (!guessed || guessed->str() != plan.str())
    use(plan, pinned);
  else if (failure)
    std::rethrow_exception(failure);
  return std::nullopt;
}

HeldTable segfold::runQuery(std::string_view query, const Tables &tables,
                            Workspace &workspace,
                            const Parameters &parameters) {
  std::optional<HeldTable> result;
  auto run = [&](const Plan &plan, const Tables &own) {
    result.reset();
    result = runPlan(plan, own, workspace, std::nullopt);
  };
  if (auto explanation =
          useSql(query, tables, workspace.options, parameters, run))
    return std::move(*explanation);
  return std::move(result).value();
}

std::shared_ptr<arrow::Table> segfold::runSql(std::string_view query,
                                              const Tables &tables,
                                              const RunOptions &options,
                                              const Parameters &parameters) {
  Workspace workspace(options);
  return runQuery(query, tables, workspace, parameters).loadWhole(workspace);
}
