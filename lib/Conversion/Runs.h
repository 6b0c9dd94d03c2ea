// Emits the counting of a sorted key's runs.

#ifndef SEGFOLD_CONVERSION_RUNS_H
#define SEGFOLD_CONVERSION_RUNS_H

#include "Conversion/Strip.h"

namespace segfold::fold {

/// Returns the slot of so many runs, from the least key to the greatest.
mlir::Value encodeRuns(Emitter &e, StateType state, mlir::Value count,
                       mlir::Value least, mlir::Value greatest);

/// Either slot may be empty, and either may have the lower keys.
mlir::Value mergeRuns(Emitter &e, StateType state, mlir::Value lhs,
                      mlir::Value rhs);

/// Folds a strip a word at a time, for a cheap bundle of runs with no address.
void countRuns(const Bundle &bundle, const Strip &strip);

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_RUNS_H
