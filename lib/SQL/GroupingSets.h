// Spells out ROLLUP, CUBE and GROUPING SETS.

#ifndef SEGFOLD_SQL_GROUPINGSETS_H
#define SEGFOLD_SQL_GROUPINGSETS_H

#include "SQL/Query.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace segfold::sql {

/// Positions among a SELECT's keys, in ascending order.
using KeySet = std::vector<unsigned>;

/// Returns the sets that the items of a GROUP BY stand for. Plain keys make
/// one. `addKey` returns an expression's position.
std::vector<KeySet>
expandGroupBy(const Query &query, llvm::ArrayRef<Expr *> items,
              llvm::function_ref<unsigned(const Expr &)> addKey);

} // namespace segfold::sql

#endif // SEGFOLD_SQL_GROUPINGSETS_H
