// What the verifiers of plans and of stages share.

#ifndef SEGFOLD_DIALECT_VERIFIERS_H
#define SEGFOLD_DIALECT_VERIFIERS_H

#include "Dialect/FoldOps.h"

namespace segfold::fold {

/// Verifies that each op in `body` may stand there, and follows its operands.
mlir::LogicalResult verifyPlacement(mlir::Region &body, bool takesTables);

/// Verifies the types that an op of a table plan or a stage computes in.
mlir::LogicalResult verifyExactTypes(mlir::Operation *op);

mlir::LogicalResult verifyTablePlan(PlanOp plan);

} // namespace segfold::fold

#endif // SEGFOLD_DIALECT_VERIFIERS_H
