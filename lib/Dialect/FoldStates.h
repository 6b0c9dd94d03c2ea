// Answers questions about a state's type, from its kind's descriptor.

#ifndef SEGFOLD_DIALECT_FOLDSTATES_H
#define SEGFOLD_DIALECT_FOLDSTATES_H

#include "Dialect/FoldTypes.h"
#include "Program/SlotLayout.h"
#include "mlir/IR/Diagnostics.h"

namespace segfold::fold {

const FoldKind &getFoldKind(Kind kind);
inline const FoldKind &getFoldKind(StateType state) {
  return getFoldKind(state.getKind());
}

mlir::LogicalResult
verifyFoldedElements(llvm::function_ref<mlir::InFlightDiagnostic()> emitError,
                     Kind kind, llvm::ArrayRef<mlir::Type> elements);

SlotLayout getSlotLayout(StateType state);

/// Returns a slot's type: `f64` or a signless integer of whole 64-bit words.
mlir::Type getSlotType(StateType state);
unsigned getSlotBytes(StateType state);

/// Returns the slot of an empty group.
mlir::TypedAttr getSeed(StateType state);

/// Whether it sums integers or decimals.
bool isExactSum(StateType state);

/// Returns the most rows, over all merged parts, for which a slot is exact.
uint64_t getRowBound(StateType state);

/// Returns the element type that a state finalizes to unless told otherwise.
mlir::Type getFinalType(StateType state);

/// Returns the state in which a stage keeps a table plan's state. Its sums have
/// at least 128 bits, so it has no row bound.
StateType getRawState(StateType state);

} // namespace segfold::fold

#endif // SEGFOLD_DIALECT_FOLDSTATES_H
