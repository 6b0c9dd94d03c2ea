// Tells which columns of a normalized plan the runtime provides, and which can
// overflow.

#ifndef SEGFOLD_PLANNING_RUNTIMECOLUMNS_H
#define SEGFOLD_PLANNING_RUNTIMECOLUMNS_H

#include "Dialect/FoldOps.h"

namespace segfold::fold {

/// Whether the runtime provides `column`, rather than a stage computing it. It
/// reads columns, takes means and statistics, and does what needs labels or
/// calendars.
bool isProvidedByRuntime(mlir::Value column);

/// Returns the operands that such a column follows row by row, apart from
/// constants.
llvm::SmallVector<mlir::Value, 2> getRowOperands(mlir::Value column);

/// Whether it is a function that the runtime gives as null where it overflows.
bool overflowsToNull(mlir::Value column);

/// Returns the sum and the count, if `column` divides an exact sum by a count.
/// Casting each to a float first would round up to three times.
std::optional<std::pair<GroupOp, GroupOp>> matchMean(mlir::Value column);

class OverflowSources {
public:
  /// Returns the computed column or the function that `column` is, or alone
  /// follows row by row, if that can overflow.
  mlir::Value find(mlir::Value column);

private:
  bool mayOverflow(mlir::Value column);

  llvm::DenseMap<mlir::Value, bool> known;
};

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_RUNTIMECOLUMNS_H
