// Finds what a scan's filters say of the stored columns.

#ifndef SEGFOLD_PLANNING_SCANFILTER_H
#define SEGFOLD_PLANNING_SCANFILTER_H

#include "Dialect/FoldOps.h"
#include "Program/Program.h"

namespace segfold::fold {

/// Sets the grouping's `filter` and `linkFilters` from the masks of the scan's
/// folds. `inputs` has the column of each of the scan's inputs.
void findScanFilters(StageOp scan, RunOp run, llvm::ArrayRef<unsigned> inputs,
                     llvm::ArrayRef<RuntimeColumn> columns, Grouping &grouping);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_SCANFILTER_H
