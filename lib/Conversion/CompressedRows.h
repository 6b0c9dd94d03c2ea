// Folds a dense strip by way of a copy of its selected rows, side by side.

#ifndef SEGFOLD_CONVERSION_COMPRESSEDROWS_H
#define SEGFOLD_CONVERSION_COMPRESSEDROWS_H

#include "Conversion/Partials.h"
#include "Conversion/Strip.h"

namespace segfold::fold {

/// Vectors compute the bundle's columns and compress them. The loop that folds
/// them then has no branch on the filter, and can look ahead. One object serves
/// each bundle of a tile in turn, so they share its buffers.
class CompressedRows {
public:
  explicit CompressedRows(Emitter &e) : e(e) {}

  static bool canServe(const Bundle &bundle);

  /// Folds into the bundle's `table`, or into its sinks if that is null. If the
  /// bundle has no filter, the strip has all of its rows.
  void fold(const Bundle &bundle, Strip strip, Partials *table);

private:
  void append(mlir::Value column, size_t index, mlir::Value row,
              mlir::Value selected);
  mlir::Value fill(const Bundle &bundle, const Strip &strip, Partials *table);
  mlir::Value get(size_t index, mlir::Type element, mlir::Value row);
  RowEvaluator getRow(const Bundle &bundle, mlir::Value row);
  void addToTable(const Bundle &bundle, Partials &table, mlir::Value first);
  void addToSinks(const Bundle &bundle, mlir::Value first, mlir::Value count);

  Emitter &e;
  /// The first is for group numbers, if there is a `bound`. The others hold
  /// `columns`, or the table's words: those cost a row the least, but more to
  /// compress.
  llvm::SmallVector<mlir::Value> buffers;
  llvm::SmallVector<mlir::Value> columns;
  bool holdsWords = false;
  /// K, if vectors test the groups against it, which spares the rows a branch.
  mlir::Value bound;
};

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_COMPRESSEDROWS_H
