// Emits the loads of a lane or a mask, at one row or at a vector of rows.

#ifndef SEGFOLD_CONVERSION_LOADS_H
#define SEGFOLD_CONVERSION_LOADS_H

#include "Dialect/FoldOps.h"
#include "Emit/Emitter.h"

namespace segfold::fold {

/// Returns the bytes from one of a lane's values to the next.
int64_t getStride(BufferOp lane);
mlir::Value getRowAddress(Emitter &e, BufferOp lane, mlir::Value row);

/// Loads `width` rows from `row` on. A vector may hold any values for the rows
/// past the buffer's end.
mlir::Value loadRows(Emitter &e, BufferOp buffer, mlir::Value row,
                     int64_t width);

/// Loads the row at an index, or at each of a vector of them, and takes no
/// branch. An index has 64 bits or more, and gives 0 if it lies outside.
mlir::Value gatherRows(Emitter &e, BufferOp source, mlir::Value indices);

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_LOADS_H
