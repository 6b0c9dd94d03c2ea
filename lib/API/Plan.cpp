// The facade of table plans.

#include "segfold/Plan.h"

#include "API/Call.h"
#include "API/StateImpl.h"

using namespace segfold;

Plan::Plan(std::string_view text, std::string_view name)
    : plan(AnalyzedPlan::parse(text, name)) {}

const std::string &Plan::str() const { return plan->text; }

std::string Plan::emit(EmitStage stage, const std::string &cpu) const {
  return plan->emit(cpu, stage);
}

std::shared_ptr<arrow::Table> Plan::run(const Tables &tables,
                                        const RunOptions &options,
                                        std::optional<Extent> extent) const {
  Call call(*plan, options);
  return call.finalize(call.fold(tables, extent).groups);
}

State Plan::fold(const Tables &tables, const RunOptions &options,
                 std::optional<Extent> extent) const {
  Call call(*plan, options);
  call.requireNoWrites();
  auto [groups, coverage] = call.fold(tables, extent);
  return State(std::make_shared<State::Impl>(
      State::Impl{plan, std::move(groups), std::move(coverage),
                  call.digestJoinedTables()}));
}

const std::vector<std::string> &Plan::getTableNames() const {
  return plan->program.tables;
}
