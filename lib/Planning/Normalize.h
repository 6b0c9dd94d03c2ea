// Brings a table plan into the form that staging expects.

#ifndef SEGFOLD_PLANNING_NORMALIZE_H
#define SEGFOLD_PLANNING_NORMALIZE_H

#include "Dialect/FoldOps.h"

namespace segfold::fold {

/// A subplan's keys and folds, in an order that does not depend on how it was
/// written.
struct NormalGrouping {
  /// The columns that the folds group by.
  llvm::SmallVector<mlir::Value> keys;
  /// A subplan that does not group has none.
  llvm::SmallVector<GroupOp> folds;
  /// With keys: the count of the rows that any fold selects.
  GroupOp count;
  /// The positions in `keys` of each grouping set, if there are any.
  std::vector<std::vector<unsigned>> sets;
  std::string identity;

  llvm::SmallVector<mlir::Value> getStates() const {
    return llvm::map_to_vector(
        folds, [](GroupOp fold) -> mlir::Value { return fold; });
  }
  /// Returns the position of a label's key, which for the sets is past them
  /// all.
  unsigned findKey(LabelOp label) const;
};

/// Rewrites `plan` so that no op is there twice or unused, each function is a
/// `fold.call`, each key is a plain `fold.key`, and only `having` removes
/// groups that `count` has counted. Returns each subplan's grouping.
llvm::SmallVector<NormalGrouping, 1> normalize(PlanOp plan);

using Digests = llvm::DenseMap<mlir::Value, std::string>;

/// Gives each value a digest of what it computes. All folds share one address,
/// so that is left out of theirs. Without digests of their own, the tables
/// count by their positions.
Digests digestValues(mlir::Block &body, bool withLiterals,
                     llvm::ArrayRef<std::string> tables = {});

/// Replaces a `fold.match` or a `fold.calendar` by the call that it spells, and
/// returns that. Any other value stays.
mlir::Value rewriteAsCall(mlir::Value value);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_NORMALIZE_H
