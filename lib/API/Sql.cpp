// Runs, explains or describes a query.

#include "API/Sql.h"

#include "API/Calls.h"
#include "API/PlanImpl.h"
#include "API/Translator.h"
#include "Columns/ArrowErrors.h"
#include "State/StateImpl.h"
#include "Support/TypeNames.h"

#include <arrow/api.h>

using namespace segfold;

using Probing = Translator::Probing;

static HeldTable makeTextTable(
    llvm::ArrayRef<std::pair<std::string, std::vector<std::string>>> columns,
    const RunOptions &options) {
  Workspace workspace(options);
  arrow::FieldVector fields;
  Chunk rows{std::ssize(columns[0].second)};
  for (const auto &[name, texts] : columns) {
    arrow::LargeStringBuilder builder(getPool(options));
    check(builder.AppendValues(texts));
    rows.columns.push_back(check(builder.Finish())->data());
    fields.push_back(arrow::field(name, arrow::large_utf8()));
  }
  return {arrow::schema(fields), {{rows, workspace}}};
}

static HeldTable describeQuery(const sql::Query &query,
                               const Translator &translator,
                               const RunOptions &options) {
  std::vector<std::string> names, types;
  if (query.describesTable) {
    sql::Schema schema =
        translator.readCatalog(/*mayGuess=*/false).schemas.at(0);
    for (auto [name, type] : llvm::zip_equal(schema.names, schema.types))
      if (!type.isField) {
        names.push_back(name);
        types.push_back(type.usable ? getSqlTypeName(*type.usable) : type.name);
      }
  } else {
    Plan plan = translator.translate(Probing::Quick);
    const Subplan &last = Plan::Impl::of(plan)->program.subplans.back();
    for (const auto &[name, column] : last.outputs) {
      names.push_back(name);
      types.push_back(getSqlTypeName(last.columns[column].type));
    }
  }
  return makeTextTable({{"column_name", names}, {"column_type", types}},
                       options);
}

Plan Plan::fromSql(std::string_view text, const Tables &tables,
                   const RunOptions &options, const Parameters &parameters) {
  sql::Query query(text, parameters);
  if (query.explainAt)
    query.refuse(*query.explainAt, "making a plan of an EXPLAIN");
  if (query.describeAt)
    query.refuse(*query.describeAt, "making a plan of a DESCRIBE");
  // The call that reads the rows gives the notices.
  RunOptions quiet = options;
  quiet.log = nullptr;
  return Translator(query, tables, options, quiet).translate(Probing::Whole);
}

/// Whether it only shows a table's first rows, and so may not have read the
/// rest.
static bool stopsEarly(const Plan &plan) {
  const Program &program = Plan::Impl::of(plan)->program;
  const Subplan &first = program.subplans[0];
  return !program.hasState() && program.subplans.size() == 1 && first.limit &&
         first.order.empty();
}

/// Uses the plan for guessed types, and again if the run has shown others.
static void useWithTypes(const Translator &translator, Probing probing,
                         llvm::function_ref<void(const Plan &)> use) {
  std::optional<Plan> guessed;
  std::exception_ptr failure;
  if (translator.hasInferredTypes())
    try {
      guessed = translator.translate(probing, /*mayGuess=*/true);
      use(*guessed);
      if (stopsEarly(*guessed))
        return;
    } catch (const Error &error) {
      if (error.code() == ErrorCode::Cancelled)
        throw;
      failure = std::current_exception();
    }

  Plan plan = translator.translate(probing);
  if (!guessed || guessed->str() != plan.str())
    use(plan);
  else if (failure)
    std::rethrow_exception(failure);
}

std::optional<HeldTable>
segfold::useSql(std::string_view text, const Tables &tables,
                const RunOptions &options, const Parameters &parameters,
                Purpose purpose,
                llvm::function_ref<void(const Plan &, const Tables &)> use) {
  sql::Query query(text, parameters);
  Translator translator(query, tables, options, options);
  if (query.describeAt)
    return describeQuery(query, translator, options);
  std::optional<HeldTable> explanation;
  std::string tried;
  auto useOrExplain = [&](const Plan &plan) {
    tried = plan.str();
    if (!query.explainAt)
      return use(plan, translator.tables);
    Workspace workspace(options);
    explanation =
        makeTextTable({{"plan", explainFold(*Plan::Impl::of(plan),
                                            translator.tables, workspace)}},
                      options);
  };
  try {
    useWithTypes(translator,
                 purpose == Purpose::State ? Probing::Whole : Probing::Quick,
                 useOrExplain);
  } catch (const Error &error) {
    // Another table may serve as the fact table.
    if (tried.empty() || purpose == Purpose::State ||
        (error.code() != ErrorCode::DuplicateKey &&
         error.code() != ErrorCode::Limit))
      throw;
    Plan other = translator.translate(Probing::Again);
    if (other.str() == tried)
      throw;
    useOrExplain(other);
  }
  return explanation;
}

HeldTable segfold::runQuery(std::string_view query, const Tables &tables,
                            Workspace &workspace,
                            const Parameters &parameters) {
  std::optional<HeldTable> result;
  auto run = [&](const Plan &plan, const Tables &own) {
    result.reset();
    result = runPlan(plan, own, workspace, std::nullopt);
  };
  if (auto explanation = useSql(query, tables, workspace.options, parameters,
                                Purpose::Result, run))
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
