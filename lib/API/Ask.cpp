// Translates a query for the tables that a state has folded, and asks it.

#include "API/Calls.h"
#include "API/PlanImpl.h"
#include "API/Translator.h"
#include "State/StateImpl.h"
#include "Support/Names.h"

using namespace segfold;

namespace {
/// The tables that a question names.
struct QuestionTables {
  QuestionTables(const sql::Query &query, const State::Impl &state,
                 const Tables &given, const RunOptions &options);

  /// Those whose rows are at hand, and those together with the ones that the
  /// state can only describe.
  Tables readable, all;
};
} // namespace

QuestionTables::QuestionTables(const sql::Query &query,
                               const State::Impl &state, const Tables &given,
                               const RunOptions &options) {
  const std::vector<std::string> &own = state.plan->program.tables;
  bool namesState = false;
  for (sql::StoredTable stored : query.getStoredTables()) {
    const std::string &name = stored.reference->name.text;
    auto isSame = [&](const std::string &other) {
      return isSameTable(other, name);
    };
    bool isFact = isSame(own[0]);
    bool isAtHand = llvm::any_of(llvm::make_first_range(given), isSame) ||
                    (isPathName(name) &&
                     (llvm::none_of(own, isSame) || locate(name).exists()));
    namesState |= isFact;
    std::optional<Table> rows;
    if (!isFact)
      rows = isAtHand ? findTable(given, name, options)
                      : findKeptTable(state, name);
    if (rows)
      all.emplace(name, readable.emplace(name, *rows).first->second);
    else if (llvm::any_of(own, isSame))
      all.emplace(name, describeTable(state, name));
  }
  if (!namesState)
    fail(ErrorCode::PlanMismatch,
         "the state cannot answer this: it has folded the table '{0}', which "
         "the query does not name",
         own[0]);
}

HeldTable segfold::askState(const State &asked, std::string_view text,
                            const Tables &given, Workspace &workspace,
                            const Parameters &parameters) {
  const State::Impl &state = State::Impl::of(asked);
  const RunOptions &options = workspace.options;
  sql::Query query(text, parameters);
  if (std::optional<size_t> at =
          query.explainAt ? query.explainAt : query.describeAt)
    query.refuse(*at, "asking a state for an EXPLAIN or a DESCRIBE");
  QuestionTables tables(query, state, given, options);
  Translator translator(query, tables.all, options, options);
  translator.stateTable = state.plan->program.tables[0];
  std::optional<Plan> plan;
  try {
    plan = translator.translate(Translator::Probing::Quick);
  } catch (const Error &error) {
    // A state need not know of a column that it has not used.
    if (error.code() != ErrorCode::NotFound)
      throw;
    fail(ErrorCode::PlanMismatch, "the state cannot answer this: {0}",
         error.what());
  }
  for (auto &[name, table] : tables.readable)
    table = translator.tables.at(name);
  return answerFromState(state, *Plan::Impl::of(*plan), tables.readable,
                         workspace);
}
