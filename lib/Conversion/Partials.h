// Emits a bundle's partial results for one tile, in registers or in a table.

#ifndef SEGFOLD_CONVERSION_PARTIALS_H
#define SEGFOLD_CONVERSION_PARTIALS_H

#include "Conversion/RowEvaluator.h"
#include "Emit/PartialLayout.h"

namespace segfold::fold {

/// Rows in one vector of partial results.
constexpr int64_t kVectorRows = 8;

class Partials {
public:
  /// Emits empty partial results for a tile of so many rows.
  Partials(Emitter &e, const Bundle &bundle, mlir::Value rows);

  /// Whether the tile is long enough to repay emptying and flushing them. If it
  /// is not, no row may be added.
  mlir::Value isWorthwhile() const { return worthwhile; }
  /// Returns what one row, or each of `width` rows, adds to each word.
  llvm::SmallVector<mlir::Value> encode(RowEvaluator &rows, int64_t width = 1);
  /// For the `table` strategy: adds one row. Its group is at most K, whose own
  /// partial results are never flushed.
  void addRow(mlir::ValueRange encoded, mlir::Value group);
  unsigned getWords() const { return words; }
  mlir::Type getType(unsigned word);
  /// For the `registers` strategy: the rows in a vector.
  int64_t getVectorRows() const;
  /// Adds the rows, of a vector's worth from `row`, that have their bit in
  /// `selected`.
  void addVector(mlir::Value row, mlir::Value selected);
  /// Folds the partial results into the sinks.
  void flush();

private:
  mlir::Value encode(RowEvaluator &row, const PartialLayout::Field &field);
  mlir::Value getIdentity(unsigned word, mlir::Type type);
  mlir::Value getTableAddress(mlir::Value group, unsigned word);
  void flushGroup(mlir::Value group);

  Emitter &e;
  const Bundle &bundle;
  PartialLayout layout;
  int64_t groups;
  unsigned words;
  mlir::Value worthwhile;
  mlir::Value table;
  /// By group, and then by word.
  llvm::SmallVector<Variable> registers;
};

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_PARTIALS_H
