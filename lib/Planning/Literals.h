// Makes a stage's constants its arguments, so that more plans share it.

#ifndef SEGFOLD_PLANNING_LITERALS_H
#define SEGFOLD_PLANNING_LITERALS_H

#include "Dialect/FoldOps.h"
#include "Program/Program.h"

namespace segfold::fold {

/// Gives each use of a constant a `fold.literal` of its own, unless the value
/// decides which instructions are best. Returns the values, or null for none.
mlir::ArrayAttr hoistLiterals(StageOp stage);

/// Returns the value of a constant or a literal in the stage that `run` runs,
/// and otherwise null.
mlir::Attribute findConstant(mlir::Value column, RunOp run);

std::vector<Literal> exportLiterals(StageOp stage, RunOp run);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_LITERALS_H
