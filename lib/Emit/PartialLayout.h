// Lays out a bundle's partial results for one tile in few 64-bit words.

#ifndef SEGFOLD_EMIT_PARTIALLAYOUT_H
#define SEGFOLD_EMIT_PARTIALLAYOUT_H

#include "Dialect/FoldStates.h"
#include "Emit/Bundle.h"

namespace segfold::fold {

/// A tile is short, so its sums need far fewer bits than a sink's. Several of
/// them and the count of rows then share a word, and one addition updates them
/// all. The count tells the empty groups, so no word needs a seed that does.
struct PartialLayout {
  /// The bits of a wide value that go into one field.
  static constexpr unsigned kLimbBits = 48;

  struct Word {
    Law law;
    bool isFloat;
    unsigned usedBits;
  };

  /// A signed number in bits `[shift, shift + width)` of a word. A negative one
  /// borrows from the fields above it.
  struct Field {
    /// The column that is folded, or null for a count.
    mlir::Value source;
    /// For a sum of products: the column that multiplies it.
    mlir::Value factor;
    /// The rows that it takes, or null for all of the bundle's.
    mlir::Value guard;
    Law law = Law::Add;
    /// The lowest bit of the source that the field takes.
    unsigned sourceShift = 0;
    /// Whether it takes all bits from there up, or only `kLimbBits`.
    bool isTop = true;
    unsigned word = 0, shift = 0, width = 64;
  };

  /// Whether a partial result of `update` fits in words.
  static bool canHold(UpdateOp update);
  /// Whether `strategy` has room for the bundle's partial results, if it keeps
  /// any, and can read its columns.
  static bool canServe(Strategy strategy, const Bundle &bundle);

  explicit PartialLayout(const Bundle &bundle);

  /// Returns the indices of the fields that make up `part` of `update`'s slot.
  llvm::SmallVector<unsigned> getFields(UpdateOp update,
                                        const SlotLayout::Field &part,
                                        mlir::Value guard) const;

  llvm::SmallVector<Word> words;
  /// Within each word, in ascending order of shift.
  llvm::SmallVector<Field> fields;

private:
  void addField(Field field, bool isFloat = false);
  void addFields(Field whole);
};

} // namespace segfold::fold

#endif // SEGFOLD_EMIT_PARTIALLAYOUT_H
