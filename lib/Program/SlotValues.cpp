// Reads and writes the fields of slots, outside compiled code.

#include "Program/SlotValues.h"

#include <bit>
#include <cmath>
#include <cstring>

using namespace segfold;

FieldWords segfold::extendToWords(const uint8_t *bytes, size_t count,
                                  bool isSigned) {
  FieldWords words;
  words.fill(isSigned && bytes[count - 1] & 0x80 ? -1 : 0);
  std::memcpy(words.data(), bytes, count);
  return words;
}

/// Applies, or undoes, `Field::getFlips`. It allocates nothing.
static void flipWords(const SlotLayout::Field &field, FieldWords &words) {
  if (field.isBiased)
    words[field.bytes / 8 - 1] ^= INT64_MIN;
  if (field.isInverted)
    for (int64_t &word : words)
      word = ~word;
}

/// Swaps a float's bits and the integer with its order.
static int64_t flipNegatives(int64_t bits) {
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

FieldWords segfold::readField(const SlotLayout::Field &field,
                              const uint8_t *slot) {
  FieldWords words =
      extendToWords(slot + field.offset, field.bytes, /*isSigned=*/false);
  flipWords(field, words);
  words = extendToWords(reinterpret_cast<const uint8_t *>(words.data()),
                        field.bytes, /*isSigned=*/true);
  if (field.isOrderedFloat)
    words[0] = flipNegatives(words[0]);
  return words;
}

void segfold::writeField(const SlotLayout::Field &field, FieldWords value,
                         uint8_t *slot) {
  if (field.isOrderedFloat)
    value[0] = std::isnan(std::bit_cast<double>(value[0]))
                   ? 0x7FF8'0000'0000'0000
                   : flipNegatives(value[0]);
  flipWords(field, value);
  std::memcpy(slot + field.offset, value.data(), field.bytes);
}

bool segfold::holdsValue(const FoldKind &kind, const SlotLayout &layout,
                         const uint8_t *slot) {
  return !kind.marksEmpty() ||
         std::memcmp(slot, layout.seed.getRawData(), layout.bytes) != 0;
}
