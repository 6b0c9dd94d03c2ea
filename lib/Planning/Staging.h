// Divides a table plan between the runtime and compiled stages.

#ifndef SEGFOLD_PLANNING_STAGING_H
#define SEGFOLD_PLANNING_STAGING_H

#include "Dialect/FoldOps.h"

namespace segfold::fold {

/// Normalizes `plan`, and moves all that kernels compute into `fold.stage`s
/// before it. In each subplan a scan folds the rows, a result stage computes
/// the outputs, and one more stage serves each column that the runtime needs
/// computed. None of this depends on a shape.
void stagePlan(PlanOp plan);

/// Returns the symbol of a plan's stage. The first scan is stage 0.
std::string getStageName(PlanOp plan, unsigned number);

/// Returns the words for a column, fold or check of a staged plan. They are
/// kept as the name of the op's location.
llvm::StringRef getDescription(mlir::Operation *op);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_STAGING_H
