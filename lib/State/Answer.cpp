// Runs another query on the groups of a state.

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "State/StateImpl.h"
#include "Support/Names.h"

#include <arrow/api.h>

using namespace segfold;

/// Calls `visit` with each subplan and domain that is one of the plan's tables.
template <typename Visit>
static void forEachUse(const Program &program, const std::string &name,
                       Visit visit) {
  for (auto [index, subplan] : llvm::enumerate(program.subplans))
    for (auto [domain, table] : llvm::enumerate(subplan.tables))
      if (table < program.tables.size() &&
          isSameTable(program.tables[table], name))
        visit(index, domain);
}

Table segfold::describeTable(const State::Impl &state,
                             const std::string &name) {
  const Program &program = state.plan->program;
  std::map<std::string, std::shared_ptr<arrow::DataType>> types;
  forEachUse(program, name, [&](unsigned index, unsigned domain) {
    const Subplan &subplan = program.subplans[index];
    for (unsigned column : subplan.getStoredColumns(domain))
      types.try_emplace(subplan.columns[column].name,
                        getArrowType(subplan.columns[column].type));
  });
  // A plan may spell a column in another letter case than a file does.
  auto used = llvm::to_vector(llvm::make_first_range(types));
  llvm::erase_if(used, [&](const std::string &column) {
    return llvm::is_contained(state.columnNames, column);
  });
  if (isSameTable(program.tables[0], name))
    for (const std::string &column : state.columnNames)
      if (findName(used, column).empty())
        types.try_emplace(column, arrow::null());
  arrow::FieldVector fields;
  for (const auto &[column, type] : types)
    fields.push_back(arrow::field(column, type));
  return Table(check(arrow::Table::MakeEmpty(arrow::schema(fields))),
               {.keepsColumns = false});
}

std::optional<Table> segfold::findKeptTable(const State::Impl &state,
                                            const std::string &name) {
  const Program &program = state.plan->program;
  std::shared_ptr<arrow::RecordBatch> widest;
  size_t uses = 0, keptUses = 0;
  forEachUse(program, name, [&](unsigned subplan, unsigned domain) {
    ++uses;
    for (auto [lookup, rows] :
         llvm::zip_equal(program.getLookups(), state.lookups))
      if (lookup.subplan == subplan && lookup.domain == domain) {
        ++keptUses;
        if (!widest || rows->num_columns() > widest->num_columns())
          widest = rows;
      }
  });
  // Its other uses may have read other columns.
  if (!widest || keptUses < uses)
    return std::nullopt;
  return Table(check(arrow::Table::FromRecordBatches({widest})),
               {.keepsColumns = false});
}

/// The answer would mix the two versions of a table that is given again.
static void requireSameJoins(const State::Impl &state, const Tables &given,
                             Workspace &workspace) {
  const Program &program = state.plan->program;
  Tables tables;
  std::vector<std::string> again;
  for (const std::string &name : program.tables) {
    auto found = llvm::find_if(given, [&](const auto &entry) {
      return isSameTable(entry.first, name);
    });
    if (found != given.end())
      again.push_back(name);
    tables.emplace(name, found == given.end() ? describeTable(state, name)
                                              : found->second);
  }
  if (again.empty())
    return;
  Call call(*state.plan, workspace);
  call.prepareForState();
  call.fold(tables, std::nullopt);
  State::Impl now{.plan = state.plan, .joined = call.digestJoinedTables()};
  for (const std::string &name : findChangedJoins(state, now))
    if (again.size() + 1 == program.tables.size() ||
        llvm::is_contained(again, name))
      fail(ErrorCode::VersionMismatch,
           "the state saw other contents of the joined table '{0}'", name);
}

HeldTable segfold::answerFromState(const State::Impl &state,
                                   const AnalyzedPlan &query,
                                   const Tables &tables, Workspace &workspace) {
  const std::string &fact = state.plan->program.tables[0];
  Call call(query, workspace);
  call.answerFrom({.derivation = deriveFromState(query, *state.plan, fact),
                   .plan = state.plan,
                   .groups = state.groups},
                  fact);
  requireSameJoins(state, tables, workspace);
  return call.finalize(call.fold(tables, std::nullopt).groups);
}
