// Makes a subplan's result.

#ifndef SEGFOLD_EXECUTION_FINALIZE_H
#define SEGFOLD_EXECUTION_FINALIZE_H

#include "Columns/HeldTable.h"
#include "Execution/LinkShares.h"

namespace segfold {

/// The groups have been rolled up, if the subplan has grouping sets.
HeldTable finalize(const Execution &execution, GroupParts groups);

/// For a subplan with no folds. It loads the joined tables of each share.
HeldTable project(Execution &execution, TableShares shares);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_FINALIZE_H
