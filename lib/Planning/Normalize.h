// Brings a table plan into the form that staging expects.

#ifndef SEGFOLD_PLANNING_NORMALIZE_H
#define SEGFOLD_PLANNING_NORMALIZE_H

#include "Dialect/FoldOps.h"

namespace segfold::fold {

/// The fold half of a plan, in an order that does not depend on how the plan
/// was written.
struct FoldHalf {
  /// The columns that the folds group by.
  llvm::SmallVector<mlir::Value> keys;
  llvm::SmallVector<GroupOp> folds;
  /// With keys: the count of the rows that any fold selects.
  GroupOp live;
  std::string identity;
};

/// Rewrites `plan` so that no op is there twice or unused, each key is a plain
/// `fold.key`, and only `having` removes groups that `live` has counted.
FoldHalf normalize(PlanOp plan);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_NORMALIZE_H
