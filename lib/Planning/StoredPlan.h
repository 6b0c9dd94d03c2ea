// A plan as JSON, which outlives changes to the dialect and to its passes.

#ifndef SEGFOLD_PLANNING_STOREDPLAN_H
#define SEGFOLD_PLANNING_STOREDPLAN_H

#include "Planning/AnalyzedPlan.h"
#include "Support/Json.h"

namespace segfold {

/// Lists the subplans, their keys and their folds in the order of the program.
std::shared_ptr<const llvm::json::Value> storePlan(const AnalyzedPlan &plan);

struct RestoredPlan {
  /// For each stored key and fold, its place in the program. Another release
  /// may have ordered them differently.
  struct Places {
    std::vector<unsigned> keys, slots;
  };

  std::shared_ptr<const AnalyzedPlan> plan;
  /// One for each subplan.
  std::vector<Places> places;
};

/// Throws `Corrupt`, as a message about `subject`.
std::shared_ptr<const RestoredPlan> restorePlan(const llvm::json::Value &stored,
                                                std::string_view subject);

} // namespace segfold

#endif // SEGFOLD_PLANNING_STOREDPLAN_H
