// Words a table plan's columns and folds for people.

#ifndef SEGFOLD_PLANNING_DESCRIBE_H
#define SEGFOLD_PLANNING_DESCRIBE_H

#include "Dialect/FoldOps.h"

namespace segfold::fold {

/// Returns a short, SQL-like text such as "sum(price * size)". It leaves out
/// casts, and what lies more than a few ops deep.
std::string describe(mlir::Value value);

/// Returns the message for a selected row in which the column overflows.
std::string describeOverflow(mlir::Value column);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_DESCRIBE_H
