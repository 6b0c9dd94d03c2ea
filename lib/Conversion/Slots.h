// Emits each fold kind's arithmetic: rows to slots, slots to slots, and slots
// to values. All of it works on scalars and on vectors.

#ifndef SEGFOLD_CONVERSION_SLOTS_H
#define SEGFOLD_CONVERSION_SLOTS_H

#include "Dialect/FoldOps.h"
#include "Dialect/FoldStates.h"
#include "Emit/Emitter.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace segfold::fold {

/// Whether a sink or a state has one bit for each group.
bool hasBitSlots(mlir::Value state);

/// Returns the address of a group's slot, or of the byte that has its bit.
mlir::Value getSlotAddress(Emitter &e, mlir::Value state, mlir::Value group);
mlir::Value loadSlot(Emitter &e, mlir::Value state, mlir::Value group);

/// Returns a value as an integer of `width` bits that has the same order.
mlir::Value encodeOrdered(Emitter &e, mlir::Value value, mlir::Type element,
                          unsigned width);

/// Returns a float as an `f64`.
mlir::Value widenFloat(Emitter &e, mlir::Value value);

/// Returns a slot with an integer, or an `f64`, for each of its fields.
mlir::Value
joinFields(Emitter &e, const SlotLayout &layout,
           llvm::function_ref<mlir::Value(const SlotLayout::Field &)> get);

mlir::Value extractField(Emitter &e, mlir::Value slot,
                         const SlotLayout::Field &field);

/// Returns the slot of a group whose one row has these values.
mlir::Value encodeRow(Emitter &e, StateType state, mlir::ValueRange values);

mlir::vector::CombiningKind getReduction(Law law);

mlir::Value applyLaw(Emitter &e, Law law, mlir::Value lhs, mlir::Value rhs);

/// Folds the slot of a non-empty group into a sink's. For a count or a scatter,
/// `rows` is any count. If `isKept` is given and false, nothing changes, and
/// that takes no branch.
void updateSlot(Emitter &e, mlir::Value sink, mlir::Value group,
                mlir::Value rows, mlir::Value isKept = nullptr);

/// Merges two slots, either of which may be empty.
mlir::Value mergeSlots(Emitter &e, StateType state, mlir::Value lhs,
                       mlir::Value rhs);

/// Whether a slot finalizes to a value, and not to null.
mlir::Value hasValue(Emitter &e, StateType state, mlir::Value slot);

/// Returns that value, as an `element`.
mlir::Value decodeSlot(Emitter &e, StateType state, mlir::Value slot,
                       mlir::Type element);

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_SLOTS_H
