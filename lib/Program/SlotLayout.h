// Where a fold's values lie in its slot, for compiled code and for state files.

#ifndef SEGFOLD_PROGRAM_SLOTLAYOUT_H
#define SEGFOLD_PROGRAM_SLOTLAYOUT_H

#include "Program/FoldKinds.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/ArrayRef.h"

namespace segfold {

/// A slot is an `f64`, or a little-endian integer of whole 64-bit words.
struct SlotLayout {
  /// `values` are the fold's operands, as a kernel computes them.
  SlotLayout(const FoldKind &kind, llvm::ArrayRef<Storage> values);

  struct Field {
    unsigned offset = 0, bytes = 0;
    /// Whether it is the integer that has a float's order.
    bool isOrderedFloat = false;
    /// Whether its top bit is flipped, and whether all its bits then are.
    bool isBiased = false, isInverted = false;

    /// Returns the bits that are flipped, so that it compares as unsigned.
    llvm::APInt getFlips() const;
  };

  unsigned bytes = 8;
  bool isFloat = false;
  /// One for each operand, or for the count.
  llvm::SmallVector<Field, 1> fields;
  /// The bits of an empty group's slot.
  llvm::APInt seed;
};

} // namespace segfold

#endif // SEGFOLD_PROGRAM_SLOTLAYOUT_H
