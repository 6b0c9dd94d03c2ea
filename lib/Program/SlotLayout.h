// Where a fold's values lie in its slot, for compiled code and for state files.

#ifndef SEGFOLD_PROGRAM_SLOTLAYOUT_H
#define SEGFOLD_PROGRAM_SLOTLAYOUT_H

#include "Program/FoldKinds.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/ArrayRef.h"

namespace segfold {

/// A slot is an `f64`, or a little-endian integer of whole 64-bit words. That
/// of a scatter is such a word in registers, and one bit of it in memory.
struct SlotLayout {
  /// `values` are the fold's operands, as a kernel computes them.
  SlotLayout(const FoldKind &kind, llvm::ArrayRef<Storage> values);

  struct Field {
    /// State files hold it, if the slot has several fields.
    std::string name = {};
    unsigned offset = 0, bytes = 0;
    /// For powers and moments: the operands whose product it sums.
    llvm::SmallVector<unsigned, 2> factors = {};
    /// Whether it is the integer that has a float's order.
    bool isOrderedFloat = false;
    /// Whether its top bit is flipped, and whether all its bits then are.
    bool isBiased = false, isInverted = false;

    /// Returns the bits that are flipped, so that it compares as unsigned.
    llvm::APInt getFlips() const;
  };

  /// For powers and moments: returns the field with these factors, which
  /// ascend.
  const Field &getSum(llvm::ArrayRef<unsigned> factors) const;
  /// For moments: returns the field of the value that an operand's mean is
  /// measured from. It is the first that the slot saw. A mean far from zero
  /// would otherwise round away the digits in which the values differ. It is
  /// NaN once any value was not finite.
  const Field &getOrigin(unsigned operand) const {
    return fields[fields.size() - operands + operand];
  }

  /// The count of runs whose values were found to be out of order.
  static constexpr int64_t kUnsorted = -1;

  unsigned operands;
  unsigned bytes = 8;
  bool isFloat = false;
  /// One for each operand, or for the count. Powers have the count, and then
  /// the sums of x, y, xx, yy and xy. Moments have means in place of the first
  /// two, multiply deviations from those in the rest, and end with their
  /// origins. Runs have their count, and the least and the greatest value.
  llvm::SmallVector<Field, 1> fields;
  /// The bits of an empty group's slot.
  llvm::APInt seed;

private:
  void addPackedFields(const FoldKind &kind, llvm::ArrayRef<Storage> values);
  void addSums(const FoldKind &kind, llvm::ArrayRef<Storage> values);
};

} // namespace segfold

#endif // SEGFOLD_PROGRAM_SLOTLAYOUT_H
