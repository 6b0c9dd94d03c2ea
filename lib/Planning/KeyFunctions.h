// Computes the columns of a query from the keys of a state's groups.

#ifndef SEGFOLD_PLANNING_KEYFUNCTIONS_H
#define SEGFOLD_PLANNING_KEYFUNCTIONS_H

#include "Dialect/ColumnBuilder.h"
#include "Planning/Derivation.h"
#include "Planning/Normalize.h"
#include "Planning/TimeSteps.h"
#include "mlir/IR/IRMapping.h"

namespace segfold::fold {

/// A subplan in normal form. Values with equal digests are equal, in any plan.
struct DigestedSubplan {
  mlir::Block *body;
  NormalGrouping grouping;
  Digests digests;
};

/// Builds the body of a `Regrouping`'s plan. The query and the state are in the
/// context of that.
class KeyFunctions {
public:
  /// `body` takes the tables of `query`.
  KeyFunctions(const DigestedSubplan &query, const DigestedSubplan &state,
               const DerivationOptions &options, mlir::Block &body);

  /// Returns what all rows of a group have for one of the query's columns, or
  /// null if they may differ.
  mlir::Value derive(mlir::Value column);

  ColumnBuilder b;
  /// What that has assumed. See `Regrouping::Alignment`.
  std::vector<std::pair<mlir::Value, TimeGrid>> alignments;

private:
  /// A key that says in which bucket of `grid` some time lies.
  struct Bucket {
    size_t key;
    TimeGrid grid;
    /// Those that lead from the key down to that time.
    llvm::SmallVector<TimeStep, 2> steps;
  };

  void addBuckets(size_t key);
  mlir::Value readKey(size_t key);
  mlir::Value deriveFromOperands(mlir::Operation *op);
  mlir::Value deriveFromBucket(mlir::Value column);
  mlir::Value deriveBound(CompareOp compare);
  mlir::Value restoreTime(const Bucket &bucket);
  mlir::Value findTimeInBucket(mlir::Value moment, const TimeGrid &grid);
  mlir::Value copy(mlir::Value column, mlir::IRMapping &known);
  mlir::Value copyWith(mlir::Value column, mlir::Value from, mlir::Value to);

  const DigestedSubplan &query, &state;
  const DerivationOptions &options;
  mlir::Block &body;
  /// By the digest of a key, and of a time.
  llvm::StringMap<size_t> keys;
  llvm::StringMap<std::vector<Bucket>> buckets;
  llvm::DenseMap<mlir::Value, mlir::Value> derived;
  mlir::IRMapping foreign;
  /// The floats that may have been -0.0 in a row where they are 0.0 here.
  llvm::DenseSet<mlir::Value> mayLackSign;
};

} // namespace segfold::fold

#endif // SEGFOLD_PLANNING_KEYFUNCTIONS_H
