// The facade of table plans.

#include "segfold/Plan.h"

#include "API/Call.h"
#include "API/StateImpl.h"
#include "State/Refresh.h"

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

/// `chooseSources` is as for `Call::fold`.
static State foldState(const std::shared_ptr<const AnalyzedPlan> &plan,
                       const Tables &tables, const RunOptions &options,
                       std::optional<Extent> extent,
                       std::function<std::vector<Snapshot>()> chooseSources) {
  Call call(*plan, options);
  call.requireNoWrites();
  auto [groups, coverage] = call.fold(tables, extent, std::move(chooseSources));
  uint64_t rows = coverage.countRows();
  return State(std::make_shared<State::Impl>(
      State::Impl{plan, std::move(groups), std::move(coverage),
                  call.digestJoinedTables(), rows}));
}

State Plan::fold(const Tables &tables, const RunOptions &options,
                 std::optional<Extent> extent) const {
  return foldState(plan, tables, options, extent, nullptr);
}

State Plan::refresh(const std::optional<State> &state, const Tables &tables,
                    const RunOptions &options) const {
  if (!state)
    return fold(tables, options);
  const State::Impl &old = State::Impl::of(*state);
  requireSameFolds(old.plan->program, plan->program);
  std::vector<Snapshot> snapshots = Call(*plan, options).findTables(tables);
  MissingRows missing = findMissingRows(old.coverage, snapshots[0].sources);
  auto foldSources = [&](std::vector<SourcePtr> sources,
                         std::optional<Extent> extent = {}) {
    snapshots[0].sources = std::move(sources);
    return foldState(plan, tables, options, extent, [&] { return snapshots; });
  };

  // This comes first: it gives the result its outputs, and reads the joined
  // tables.
  std::vector<State> parts = {foldSources(missing.lacking)};
  for (auto [name, before, now] :
       llvm::zip(llvm::drop_begin(plan->program.tables), old.joined,
                 State::Impl::of(parts[0]).joined))
    if (before != now && !missing.seen.empty())
      missing.reasons.push_back("the joined table '" + name + "' has changed");
  bool keepsOld = missing.reasons.empty() && !missing.seen.empty();
  if (keepsOld)
    for (const auto &[source, gap] : missing.gaps)
      parts.push_back(foldSources({source}, gap));
  else if (!missing.seen.empty())
    parts.push_back(foldSources(missing.seen));
  uint64_t scanned = 0;
  for (const State &part : parts)
    scanned += part.getRowsScanned();
  if (keepsOld)
    parts.push_back(*state);

  State::Impl fresh = State::Impl::of(State::merge(parts, options));
  fresh.rowsScanned = scanned;
  fresh.refolded = missing.reasons;
  return State(std::make_shared<State::Impl>(std::move(fresh)));
}

const std::vector<std::string> &Plan::getTableNames() const {
  return plan->program.tables;
}
