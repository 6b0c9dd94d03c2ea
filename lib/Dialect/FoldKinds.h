// What each fold kind takes, keeps in a slot, starts from, and merges by.

#ifndef SEGFOLD_DIALECT_FOLDKINDS_H
#define SEGFOLD_DIALECT_FOLDKINDS_H

#include "Dialect/FoldTypes.h"
#include "mlir/IR/Diagnostics.h"

namespace segfold::fold {

/// A fold kind is a monoid. A row's values are encoded as a slot, and slots are
/// combined by one law, for an update and for a merge alike.
struct KindInfo {
  enum class Takes {
    Nothing, ///< Each row is encoded as 1.
    Mask,    ///< Each row is encoded as 0 or 1.
    Number,  ///< The value, widened so that totals are exact.
    Ordered, ///< The value, widened so that no value is the seed.
    Payload, ///< The order and the payload, packed into one ordered integer.
  };
  enum class Law { Add, Min, Max };
  enum class Seed { Zero, One, Least, Greatest };

  Takes takes;
  Law law;
  Seed seed;

  /// Whether the seed lies outside the values, so that it marks an empty group,
  /// which finalizes to null.
  bool marksEmpty() const {
    return seed == Seed::Least || seed == Seed::Greatest;
  }
};

KindInfo getKindInfo(Kind kind);

mlir::LogicalResult
verifyFoldedElements(llvm::function_ref<mlir::InFlightDiagnostic()> emitError,
                     Kind kind, llvm::ArrayRef<mlir::Type> elements);

/// Returns a slot's type: `f64` or a signless integer of whole 64-bit words.
mlir::Type getSlotType(StateType state);
unsigned getSlotBytes(StateType state);

/// Returns the bits that one element takes in a packed payload slot.
unsigned getPackedWidth(mlir::Type element);

/// Returns the slot of an empty group.
mlir::TypedAttr getSeed(StateType state);

/// Returns the most rows, over all merged parts, for which a slot is exact.
uint64_t getRowBound(StateType state);

/// Returns the element type that a state finalizes to unless told otherwise.
mlir::Type getFinalType(StateType state);

} // namespace segfold::fold

#endif // SEGFOLD_DIALECT_FOLDKINDS_H
