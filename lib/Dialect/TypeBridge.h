// Converts between the dialect's types and the runtime's.

#ifndef SEGFOLD_DIALECT_TYPEBRIDGE_H
#define SEGFOLD_DIALECT_TYPEBRIDGE_H

#include "Dialect/FoldTypes.h"
#include "Program/Program.h"

namespace segfold::fold {

ColumnType exportType(mlir::Type element);
mlir::Type importType(mlir::MLIRContext *context, const ColumnType &type);

/// Returns null for no storage.
mlir::Type importStorage(mlir::MLIRContext *context, Storage storage);
ShapeAttr importShape(mlir::MLIRContext *context, const Shape &shape);

/// Returns the type of a column's values in Arrow's plain layout.
inline mlir::Type getPlainStorage(mlir::Type element) {
  return importStorage(element.getContext(), exportType(element).getStorage());
}

/// Returns the state in which a stage keeps a table plan's state. Its sums have
/// at least 128 bits, so it has no row bound.
StateType getRawState(StateType state);

/// Returns where the values lie in the slot of a table plan's state.
std::vector<Slot::Field> getSlotFields(StateType state);

} // namespace segfold::fold

#endif // SEGFOLD_DIALECT_TYPEBRIDGE_H
