// Folds a table into a state, or only the rows that a state lacks.

#include "State/MissingRows.h"
#include "State/StateImpl.h"

using namespace segfold;

State::Impl
segfold::foldState(const std::shared_ptr<const AnalyzedPlan> &plan,
                   const Tables &tables, Workspace &workspace,
                   std::optional<Extent> extent,
                   std::function<std::vector<Snapshot>()> chooseSources) {
  Call call(*plan, workspace);
  call.prepareForState();
  auto [groups, coverage, skipped] =
      call.fold(tables, extent, std::move(chooseSources));
  uint64_t rows = coverage.countRows();
  return {.plan = plan,
          .groups = call.hold(std::move(groups)),
          .coverage = std::move(coverage),
          .joined = call.digestJoinedTables(),
          .lookups = call.readLookups(),
          .rowsScanned = rows};
}

State::Impl
segfold::refreshState(const std::shared_ptr<const AnalyzedPlan> &plan,
                      const State::Impl &old, const Tables &tables,
                      Workspace &workspace) {
  requireSameFolds(old.plan->program, plan->program);
  std::vector<Snapshot> snapshots = Call(*plan, workspace).findTables(tables);
  MissingRows missing = findMissingRows(old.coverage, snapshots[0].sources);
  auto foldSources = [&](std::vector<SourcePtr> sources,
                         std::optional<Extent> extent = {}) {
    snapshots[0].sources = std::move(sources);
    return foldState(plan, tables, workspace, extent,
                     [&] { return snapshots; });
  };

  // This comes first: it gives the result its outputs, and reads the joined
  // tables.
  std::vector<State::Impl> parts;
  parts.push_back(foldSources(missing.lacking));
  if (!missing.seen.empty())
    for (const std::string &name : findChangedJoins(parts[0], old))
      missing.reasons.push_back("the joined table '" + name + "' has changed");
  bool keepsOld = missing.reasons.empty() && !missing.seen.empty();
  if (keepsOld)
    for (const auto &[source, gap] : missing.gaps)
      parts.push_back(foldSources({source}, gap));
  else if (!missing.seen.empty())
    parts.push_back(foldSources(missing.seen));

  auto all =
      llvm::to_vector_of<const State::Impl *>(llvm::make_pointer_range(parts));
  if (keepsOld)
    all.push_back(&old);
  State::Impl fresh = mergeStates(all, workspace);
  fresh.rowsScanned -= keepsOld ? old.rowsScanned : 0;
  fresh.refolded = missing.reasons;
  return fresh;
}
