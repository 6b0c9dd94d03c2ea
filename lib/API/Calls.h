// The calls of plans and states, for a host that makes several within one
// budget, or that reads a result as a stream.

#ifndef SEGFOLD_API_CALLS_H
#define SEGFOLD_API_CALLS_H

#include "Columns/HeldTable.h"
#include "segfold/Plan.h"

namespace segfold {

struct RefreshOptions;

HeldTable runQuery(std::string_view query, const Tables &tables,
                   Workspace &workspace, const Parameters &parameters);
HeldTable runPlan(const Plan &plan, const Tables &tables, Workspace &workspace,
                  std::optional<Extent> extent);
State foldPlan(const Plan &plan, const Tables &tables, Workspace &workspace,
               std::optional<Extent> extent);
State refreshPlan(const Plan &plan, const std::optional<State> &state,
                  const Tables &tables, Workspace &workspace,
                  const RefreshOptions &options);
/// Returns the tables to translate a query for, if sources of the state's fact
/// table may have vanished. That then has no path with nothing left to read,
/// and has the columns and types that those sources gave it.
Tables allowForVanishedSources(const State &state, const Tables &tables,
                               const RunOptions &options);

State mergeStates(std::span<const State> states, Workspace &workspace);
HeldTable finalizeState(const State &state, Workspace &workspace);
HeldTable askState(const State &state, std::string_view query,
                   const Tables &tables, Workspace &workspace,
                   const Parameters &parameters);
void saveState(const State &state, const std::filesystem::path &path,
               Workspace &workspace);
State loadState(const std::filesystem::path &path, Workspace &workspace);

} // namespace segfold

#endif // SEGFOLD_API_CALLS_H
