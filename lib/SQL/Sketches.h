// Builds the aggregates that are a summary of finer groups: quantiles, the
// mode, the approximate ones and the exact sum of floats.

#ifndef SEGFOLD_SQL_SKETCHES_H
#define SEGFOLD_SQL_SKETCHES_H

#include "SQL/Aggregates.h"

namespace segfold::sql {

/// What the finer groups are. Aggregates of one value with one sketch share
/// them.
enum class Sketch {
  /// Each value, with its count.
  Values,
  /// Each bucket of close values, with its count and its least.
  Buckets,
  /// Each register of HyperLogLog, with its greatest rank.
  Registers,
  /// Each band of floats' exponents, with the sums of their limbs.
  Bands,
};

/// Returns nothing for an aggregate that needs none.
std::optional<Sketch> findSketch(const Aggregate &aggregate);

/// Returns the value that an aggregate takes from each row.
const Term &getAggregatedValue(const Aggregate &aggregate);

/// Takes a key's column, and returns the address of the groups that have that
/// key too.
using Refine = llvm::function_ref<mlir::Value(mlir::Value)>;

/// Folds the rows of `where`, and returns the operands of the summaries.
std::vector<Term> foldSketch(TermBuilder &b, Sketch sketch, const Expr &call,
                             const Term &value, mlir::Value where,
                             Refine refine);

/// The result is for `restoreType`, since a summary cannot be a Boolean.
Term buildSummary(TermBuilder &b, const Aggregate &aggregate,
                  llvm::ArrayRef<Term> operands);
Term restoreType(TermBuilder &b, const Aggregate &aggregate,
                 const Term &summary);

} // namespace segfold::sql

#endif // SEGFOLD_SQL_SKETCHES_H
