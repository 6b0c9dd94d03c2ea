// Gives the runtime the calls and constants of a plan.

#ifndef SEGFOLD_PLANNING_EXPORTCALL_H
#define SEGFOLD_PLANNING_EXPORTCALL_H

#include "Dialect/FoldOps.h"

namespace segfold::fold {

/// Returns a value's text, or its bytes in plain storage.
std::string exportValue(mlir::Attribute value, mlir::Type element);

FunctionCall exportCall(CallOp op);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_EXPORTCALL_H
