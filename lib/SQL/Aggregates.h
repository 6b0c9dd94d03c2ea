// Builds SQL's aggregates from the dialect's folds.

#ifndef SEGFOLD_SQL_AGGREGATES_H
#define SEGFOLD_SQL_AGGREGATES_H

#include "SQL/TermBuilder.h"

namespace segfold::sql {

struct SortTerm {
  Term value;
  bool isDescending = false, hasNullsFirst = false;
};

struct Aggregate {
  const Expr &call;
  /// The parts of a tuple are among them.
  std::vector<Term> arguments = {};
  std::vector<SortTerm> order = {};
  /// The groups' address, and the mask of the rows. Either may be null.
  mlir::Value by, where;
};

void checkAggregate(TermBuilder &b, const Aggregate &aggregate);

/// Folds the rows of `where` by `by`, and finalizes that to `type`.
Term buildFold(TermBuilder &b, fold::Kind kind, mlir::ValueRange values,
               const ColumnType &type, mlir::Value by, mlir::Value where);

/// Returns nothing if no slot can hold it. It is then a pick. It knows nothing
/// of DISTINCT, nor of the aggregates that need a summary.
std::optional<Term> buildAggregate(TermBuilder &b, const Aggregate &aggregate);

/// An aggregate that gives a value of each group's first row in some order.
struct Pick {
  /// The last is that value, which also breaks ties.
  std::vector<SortTerm> order;
  mlir::Value where;
};

Pick describePick(TermBuilder &b, const Aggregate &aggregate);

} // namespace segfold::sql

#endif // SEGFOLD_SQL_AGGREGATES_H
