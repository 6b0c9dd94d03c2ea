// Finds what a scan's filters say of the stored columns.

#ifndef SEGFOLD_PLANNING_SCANFILTER_H
#define SEGFOLD_PLANNING_SCANFILTER_H

#include "Dialect/FoldOps.h"
#include "Program/Program.h"

namespace segfold::fold {

/// Returns a filter over `columns` that every row passes which any of the
/// scan's folds selects. `inputs` has the column of each of the scan's inputs.
RowFilter findScanFilter(StageOp scan, RunOp run,
                         llvm::ArrayRef<unsigned> inputs,
                         llvm::ArrayRef<RuntimeColumn> columns);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_SCANFILTER_H
