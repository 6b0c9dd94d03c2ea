// Reads and writes the fields of slots, outside compiled code.

#ifndef SEGFOLD_PROGRAM_SLOTVALUES_H
#define SEGFOLD_PROGRAM_SLOTVALUES_H

#include "Program/SlotLayout.h"

namespace segfold {

/// A field's value: an integer, least significant word first, or the bits of an
/// `f64`.
using FieldWords = std::array<int64_t, 5>;

FieldWords extendToWords(const uint8_t *bytes, size_t count, bool isSigned);

/// Extends the field by its top bit.
FieldWords readField(const SlotLayout::Field &field, const uint8_t *slot);
void writeField(const SlotLayout::Field &field, FieldWords value,
                uint8_t *slot);

/// Whether a slot finalizes to a value, and not to null.
bool holdsValue(const FoldKind &kind, const SlotLayout &layout,
                const uint8_t *slot);

} // namespace segfold

#endif // SEGFOLD_PROGRAM_SLOTVALUES_H
