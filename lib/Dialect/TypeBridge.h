// Converts between the dialect's types and the runtime's.

#ifndef SEGFOLD_DIALECT_TYPEBRIDGE_H
#define SEGFOLD_DIALECT_TYPEBRIDGE_H

#include "Dialect/FoldTypes.h"
#include "Program/Frame.h"

namespace segfold::fold {

ColumnType exportType(mlir::Type element);
mlir::Type importType(mlir::MLIRContext *context, const ColumnType &type);

/// Returns null for no storage.
mlir::Type importStorage(mlir::MLIRContext *context, Storage storage);
ShapeAttr importShape(mlir::MLIRContext *context, const Shape &shape);
Shape exportShape(ShapeAttr shape);

/// Returns the type of a column's values in Arrow's plain layout.
inline mlir::Type getPlainStorage(mlir::Type element) {
  return importStorage(element.getContext(), exportType(element).getStorage());
}

/// Returns the types of the fields in the slot of a table plan's state.
std::vector<ColumnType> getFieldTypes(StateType state);

} // namespace segfold::fold

#endif // SEGFOLD_DIALECT_TYPEBRIDGE_H
