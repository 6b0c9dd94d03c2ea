// A plan as JSON, which outlives changes to the dialect and to its passes.

#ifndef SEGFOLD_API_DESCRIPTION_H
#define SEGFOLD_API_DESCRIPTION_H

#include "API/PlanCompiler.h"
#include "Support/Json.h"

namespace segfold {

/// Lists the keys and the folds in the order of the plan's program.
std::shared_ptr<const llvm::json::Value> describePlan(const AnalyzedPlan &plan);

struct RestoredPlan {
  std::shared_ptr<const AnalyzedPlan> plan;
  /// For each described key and fold, its place in the program. Another release
  /// may have ordered them differently.
  std::vector<unsigned> keys, slots;
};

/// Throws `Corrupt`, as a message about `subject`.
std::shared_ptr<const RestoredPlan>
restorePlan(const llvm::json::Value &description, std::string_view subject);

} // namespace segfold

#endif // SEGFOLD_API_DESCRIPTION_H
