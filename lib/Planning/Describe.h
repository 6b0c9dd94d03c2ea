// Words a table plan's columns and folds for people.

#ifndef SEGFOLD_PLANNING_DESCRIBE_H
#define SEGFOLD_PLANNING_DESCRIBE_H

#include "Dialect/FoldOps.h"

namespace segfold::fold {

/// Returns a short, SQL-like text such as "sum(price * size)". It leaves out
/// casts, and what lies more than a few ops deep.
std::string describe(mlir::Value value);

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_DESCRIBE_H
