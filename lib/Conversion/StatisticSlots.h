// Emits the arithmetic of power sums and moments, whose slots have many fields.

#ifndef SEGFOLD_CONVERSION_STATISTICSLOTS_H
#define SEGFOLD_CONVERSION_STATISTICSLOTS_H

#include "Dialect/FoldStates.h"
#include "Emit/Emitter.h"

namespace segfold::fold {

/// As `encodeRow` and `mergeSlots`, for scalars.
mlir::Value encodeStatistics(Emitter &e, StateType state,
                             mlir::ValueRange values);
mlir::Value mergeStatistics(Emitter &e, StateType state, mlir::Value lhs,
                            mlir::Value rhs);

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_STATISTICSLOTS_H
