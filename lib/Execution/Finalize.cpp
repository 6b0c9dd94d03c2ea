// Runs the result stage on each part of the groups, or of a table.

#include "Execution/Finalize.h"

#include "Execution/ReadTable.h"
#include "Execution/ResultBuilder.h"

using namespace segfold;

HeldTable segfold::finalize(const Execution &execution, GroupParts groups) {
  Workspace &workspace = execution.workspace;
  ResultBuilder result(execution);
  unsigned workers = workspace.countWorkers(
      std::min(groups.count, groups.mostGroups / kRowsPerTask));
  const Forecast forecast{.threads = workers};
  std::vector<std::optional<Evaluator>> evaluators(workers);
  workspace.forEach(groups.count, workers, [&](size_t part, unsigned worker) {
    std::optional<Evaluator> &evaluator = evaluators[worker];
    if (!evaluator)
      evaluator.emplace(execution, kGroupDomain, forecast);
    groups.read(part, [&](const Groups &some) {
      evaluator->setGroups(some);
      result.add(part, *evaluator);
    });
  });
  // A sort can use their memory.
  evaluators.clear();
  groups = {};
  return result.finish();
}

HeldTable segfold::project(Execution &execution, TableShares shares) {
  ResultBuilder result(execution);
  for (auto [share, tables] : llvm::enumerate(shares)) {
    execution.loadJoinedTables(tables);
    std::vector<std::unique_ptr<Evaluator>> evaluators(
        execution.workspace.threads);
    auto add = [&](size_t piece, unsigned worker, const Batch &batch) {
      if (!evaluators[worker])
        evaluators[worker] = std::make_unique<Evaluator>(execution, 0);
      evaluators[worker]->setBatch(batch);
      if (!execution.subplan.tables[0])
        execution.workspace.addProgress(batch.rows);
      return result.add(share << 32 | piece, *evaluators[worker]);
    };
    readTable(tables[0], execution.getScanRequest(), execution.workspace, add);
    tables.clear();
  }
  return result.finish();
}
