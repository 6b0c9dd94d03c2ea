// Finds the updates that can share a loop, and what their columns cost.

#ifndef SEGFOLD_EMIT_BUNDLE_H
#define SEGFOLD_EMIT_BUNDLE_H

#include "Dialect/FoldOps.h"

namespace segfold::fold {

/// A tile has at most 2^15 rows, so its sums need 15 bits more than a value.
constexpr unsigned kTileRowBits = 15;
constexpr int64_t kMaxTileRows = int64_t{1} << kTileRowBits;

/// Updates with one address, filter, K and strategy. An update may also have a
/// guard, so that a column with nulls needs no loop of its own.
struct Bundle {
  mlir::Value by;
  mlir::Value where;
  std::optional<uint64_t> groups;
  std::optional<Strategy> strategy;
  llvm::SmallVector<UpdateOp> updates;

  /// Returns the mask in memory that `update` needs beside `where`, if any.
  mlir::Value getGuard(UpdateOp update) const;
  /// Returns the distinct columns that are read at each selected row, as they
  /// are before any widening. `by` comes first.
  llvm::SmallVector<mlir::Value> getColumns() const;
  /// Whether they are all cheap to compute in vectors.
  bool isCheap() const;
  /// Whether `by` reads a foreign table, and is cheap apart from that. Its keys
  /// may well dangle, so a branch on them would be mispredicted.
  bool gathersGroups() const;
  /// If it does, and has a filter: returns the tests that its foreign keys lie
  /// inside their tables. Those are cheap, and so are applied with the filter.
  llvm::SmallVector<CompareOp> getForeignKeyTests() const;
  /// Whether its sinks must have the rows in their order.
  bool keepsOrder() const;
};

llvm::SmallVector<Bundle> getBundles(mlir::Block &traversal);

/// Whether `use` reads a lane by another table's rows.
bool isForeignUse(mlir::OpOperand &use);

/// Returns the lanes in memory that `columns` read row by row.
llvm::SmallVector<BufferOp> getRowLanes(mlir::ValueRange columns);

/// Tells the columns that are cheaper to compute for every row, in vectors,
/// from those that are better computed for the selected rows alone.
class VectorCosts {
public:
  enum class Gathers { Costly, Cheap };

  explicit VectorCosts(Gathers gathers = Gathers::Costly) : gathers(gathers) {}
  bool isCheap(mlir::Value column);

private:
  Gathers gathers;
  llvm::DenseMap<mlir::Value, bool> known;
};

} // namespace segfold::fold

#endif // SEGFOLD_EMIT_BUNDLE_H
