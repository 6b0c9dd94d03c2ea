// The facade of table plans.

#include "segfold/Plan.h"

#include "API/Calls.h"
#include "API/PlanImpl.h"
#include "API/Views.h"
#include "Execution/Context.h"
#include "State/StateImpl.h"
#include "Support/Names.h"

using namespace segfold;

Plan::Plan(std::string_view text, std::string_view name)
    : plan(AnalyzedPlan::parse(text, name)) {}

const std::string &Plan::str() const { return plan->text; }

std::string Plan::emit(EmitStage stage, const std::string &cpu) const {
  return getTableCompiler().emit(*plan, cpu, stage);
}

HeldTable segfold::runPlan(const Plan &plan, const Tables &tables,
                           Workspace &workspace, std::optional<Extent> extent) {
  return foldResult(*Plan::Impl::of(plan), tables, workspace,
                    {.extent = extent, .updateViews = updateViews});
}

std::shared_ptr<arrow::Table> Plan::run(const Tables &tables,
                                        const RunOptions &options,
                                        std::optional<Extent> extent) const {
  Workspace workspace(options);
  return runPlan(*this, tables, workspace, extent).loadWhole(workspace);
}

State segfold::foldPlan(const Plan &plan, const Tables &tables,
                        Workspace &workspace, std::optional<Extent> extent) {
  return State(std::make_shared<State::Impl>(
      foldState(Plan::Impl::of(plan), tables, workspace, {.extent = extent})));
}

State Plan::fold(const Tables &tables, const RunOptions &options,
                 std::optional<Extent> extent) const {
  Workspace workspace(options);
  return foldPlan(*this, tables, workspace, extent);
}

State segfold::refreshPlan(const Plan &plan, const std::optional<State> &state,
                           const Tables &tables, Workspace &workspace,
                           const RefreshOptions &options) {
  if (!state)
    return foldPlan(plan, tables, workspace, std::nullopt);
  return State(std::make_shared<State::Impl>(
      refreshState(Plan::Impl::of(plan), State::Impl::of(*state), tables,
                   workspace, options)));
}

Tables segfold::allowForVanishedSources(const State &state,
                                        const Tables &tables,
                                        const RunOptions &options) {
  const State::Impl &impl = State::Impl::of(state);
  const std::string &fact = impl.plan->program.tables[0];
  // The query may have another name for it now.
  if (!isPathName(fact) && !tables.contains(fact))
    return tables;
  Tables left = dropVanishedPaths(impl, fact, tables, options);
  Table table = findTable(left, fact, options);
  if (!Table::Impl::getPaths(table).empty())
    left.insert_or_assign(
        fact, Table::Impl::pin(table, options, describeTable(impl, fact)));
  return left;
}

State Plan::refresh(const std::optional<State> &state, const Tables &tables,
                    const RunOptions &options, Missing missing) const {
  Workspace workspace(options);
  return refreshPlan(*this, state, tables, workspace, {missing});
}

const std::vector<std::string> &Plan::getTableNames() const {
  return plan->program.tables;
}
