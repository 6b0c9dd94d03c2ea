// The facade of table plans.

#include "segfold/Plan.h"

#include "Execution/Context.h"
#include "State/StateImpl.h"

using namespace segfold;

Plan::Plan(std::string_view text, std::string_view name)
    : plan(AnalyzedPlan::parse(text, name)) {}

const std::string &Plan::str() const { return plan->text; }

std::string Plan::emit(EmitStage stage, const std::string &cpu) const {
  return getTableCompiler().emit(*plan, cpu, stage);
}

std::shared_ptr<arrow::Table> Plan::run(const Tables &tables,
                                        const RunOptions &options,
                                        std::optional<Extent> extent) const {
  Call call(*plan, options);
  return call.finalize(call.fold(tables, extent).groups);
}

State Plan::fold(const Tables &tables, const RunOptions &options,
                 std::optional<Extent> extent) const {
  return State(
      std::make_shared<State::Impl>(foldState(plan, tables, options, extent)));
}

State Plan::refresh(const std::optional<State> &state, const Tables &tables,
                    const RunOptions &options) const {
  if (!state)
    return fold(tables, options);
  return State(std::make_shared<State::Impl>(
      refreshState(plan, State::Impl::of(*state), tables, options)));
}

const std::vector<std::string> &Plan::getTableNames() const {
  return plan->program.tables;
}
