// Makes a subplan's groups from those of a state.

#ifndef SEGFOLD_EXECUTION_REGROUP_H
#define SEGFOLD_EXECUTION_REGROUP_H

#include "Execution/Execution.h"
#include "Planning/Derivation.h"

namespace segfold {

/// The groups of a state, which stand in for the rows that it covers.
struct StateGroups {
  /// Returns how a subplan of the query is served, or null if it does not fold
  /// the state's table.
  const Regrouping *find(unsigned subplan) const {
    auto found = derivation->find(subplan);
    return found == derivation->end() ? nullptr : &found->second;
  }

  std::shared_ptr<const Derivation> derivation;
  /// The state's. Its groups are in the order of `Program::getBaseSubplans`,
  /// and may lack those that the derivation does not use.
  std::shared_ptr<const AnalyzedPlan> plan;
  std::vector<HeldChunks> groups = {};
  /// If the derivation has constants: a source whose folders give them.
  SourcePtr source = nullptr;
};

/// As `derive`, with this runtime's time zones.
std::shared_ptr<const Derivation>
deriveFromState(const AnalyzedPlan &query, const AnalyzedPlan &state,
                std::string table, std::vector<std::string> constants = {});

/// Returns groups for `grouping`, among which labels may repeat. `execution` is
/// that of the regrouping's plan, with its joined tables loaded. All arguments
/// outlive the groups. Reading those throws `PlanMismatch` if a bucket of the
/// state is not aligned as the regrouping needs.
GroupParts regroup(const StateGroups &state, const Regrouping &regrouping,
                   const Execution &execution, const Grouping &grouping);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_REGROUP_H
