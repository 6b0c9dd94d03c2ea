// Spells a function that has a formula in the dialect's ops.

#ifndef SEGFOLD_PLANNING_FORMULAS_H
#define SEGFOLD_PLANNING_FORMULAS_H

#include "Dialect/ColumnBuilder.h"

namespace segfold::fold {

mlir::Value expandFormula(ColumnBuilder &b, CallOp call,
                          mlir::ValueRange operands);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_FORMULAS_H
