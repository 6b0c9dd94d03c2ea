// The types and attributes of the `fold` dialect, for MLIR tools that link the
// static target `segfold::mlir`.

#ifndef SEGFOLD_DIALECT_TYPES_H
#define SEGFOLD_DIALECT_TYPES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/Value.h"

#include "segfold/Dialect/FoldDialect.h.inc"
#include "segfold/Dialect/FoldEnums.h.inc"
#define GET_ATTRDEF_CLASSES
#include "segfold/Dialect/FoldAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "segfold/Dialect/FoldTypes.h.inc"

namespace segfold::fold {

/// Returns a lane's element type, `i1` for a mask, and null for the rest.
mlir::Type getElementType(mlir::Type column);
inline mlir::Type getElementType(mlir::Value column) {
  return getElementType(column.getType());
}

/// Returns the lane of `element`, or the mask for `i1`.
mlir::Type getColumnType(mlir::Type element);

} // namespace segfold::fold

#endif // SEGFOLD_DIALECT_TYPES_H
