// Makes a subplan's result.

#ifndef SEGFOLD_EXECUTION_FINALIZE_H
#define SEGFOLD_EXECUTION_FINALIZE_H

#include "Columns/HeldTable.h"
#include "Execution/Execution.h"

namespace segfold {

/// The groups have been rolled up, if the subplan has grouping sets.
HeldTable finalize(const Execution &execution, GroupParts groups);

/// For a subplan with no folds, and its first table.
HeldTable project(const Execution &execution, const Snapshot &table);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_FINALIZE_H
