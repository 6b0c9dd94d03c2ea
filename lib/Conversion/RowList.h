// Lists a bundle's selected rows where they are few, and folds the list.

#ifndef SEGFOLD_CONVERSION_ROWLIST_H
#define SEGFOLD_CONVERSION_ROWLIST_H

#include "Conversion/Strip.h"

namespace segfold::fold {

/// Rows wait in the list for a few strips. By then their values have come from
/// memory, and the loop that folds them is long and has no branch to
/// mispredict.
class RowList {
public:
  /// Emits an empty list for the tile that starts at `firstRow`.
  RowList(Emitter &e, const Bundle &bundle, mlir::Value firstRow);

  void add(const Strip &strip);
  /// Folds and empties the list if it is long, or the tile ends.
  void drain(const Strip &strip);

private:
  void addWord(mlir::Value offset, mlir::Value bits);
  mlir::Value getRow(mlir::Value index);

  Emitter &e;
  const Bundle &bundle;
  mlir::Value firstRow;
  /// Each row's distance from the first, in 16 bits.
  mlir::Value offsets;
  Variable count;
};

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_ROWLIST_H
