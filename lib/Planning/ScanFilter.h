// Finds what a scan's filters say of the values of its inputs.

#ifndef SEGFOLD_PLANNING_BOUNDS_H
#define SEGFOLD_PLANNING_BOUNDS_H

#include "Dialect/FoldOps.h"
#include "Program/Program.h"

namespace segfold::fold {

/// Returns a bound for each comparison of a signed integer, date or timestamp
/// with a constant that all folds require. Its `column` numbers the inputs.
std::vector<Grouping::Bound> findBounds(StageOp scan);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_BOUNDS_H
