// Finds what a subplan's filters say of the stored columns.

#ifndef SEGFOLD_PLANNING_SCANFILTER_H
#define SEGFOLD_PLANNING_SCANFILTER_H

#include "Dialect/FoldOps.h"
#include "Program/Program.h"

namespace segfold::fold {

/// Sets the filters of a subplan that selects the rows of any of `masks`. Those
/// are in the stage of `run`, which takes the subplan's columns `inputs`.
void findScanFilters(llvm::ArrayRef<mlir::Value> masks, RunOp run,
                     llvm::ArrayRef<unsigned> inputs, Subplan &subplan);
/// As that, for a mask that is one of the subplan's columns.
void findScanFilters(unsigned mask, Subplan &subplan);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_SCANFILTER_H
