// Makes a subplan's result.

#ifndef SEGFOLD_EXECUTION_FINALIZE_H
#define SEGFOLD_EXECUTION_FINALIZE_H

#include "Execution/Execution.h"

namespace segfold {

/// The groups have been rolled up, if the subplan has grouping sets.
std::shared_ptr<arrow::Table> finalize(const Execution &execution,
                                       const Groups &groups);

/// For a subplan with no folds. `rows` are all those of its first table.
std::shared_ptr<arrow::Table> project(const Execution &execution,
                                      const Batch &rows);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_FINALIZE_H
