// Lays out the slot of each encoding.

#include "Program/SlotLayout.h"

using namespace segfold;

using llvm::APInt;

APInt SlotLayout::Field::getFlips() const {
  APInt flips(8 * bytes, 0);
  if (isBiased)
    flips.setSignBit();
  return isInverted ? ~flips : flips;
}

static APInt getSeedBits(Seed seed, unsigned bits, bool isFloat) {
  // -0.0 is the identity of addition, and no sum of encoded rows gives it.
  if (isFloat)
    return seed == Seed::Zero ? APInt(bits, 0) : APInt::getSignMask(bits);
  switch (seed) {
  case Seed::Zero:
  case Seed::One:
    return {bits, seed == Seed::One};
  case Seed::AllOnes:
    return APInt::getAllOnes(bits);
  case Seed::Least:
    return APInt::getSignedMinValue(bits);
  case Seed::Greatest:
    return APInt::getSignedMaxValue(bits);
  }
  llvm_unreachable("unknown seed");
}

static bool isReal(Storage value) { return value.kind == Storage::Kind::Float; }

void SlotLayout::addPackedFields(const FoldKind &kind,
                                 llvm::ArrayRef<Storage> values) {
  for (Storage value : values)
    fields.push_back(
        {.name = fields.empty() ? "payload"
                                : "order" + std::to_string(fields.size()),
         .bytes = std::max(8U, value.bits / 8U),
         .isOrderedFloat = isReal(value),
         .isBiased = isReal(value) || value.kind == Storage::Kind::Signed});
  // The payload is least significant, and the smaller one wins a tie.
  fields[0].isInverted = kind.law == Law::Max;
  bytes = fields[0].bytes;
  for (Field &order : llvm::reverse(llvm::drop_begin(fields)))
    order.offset = std::exchange(bytes, bytes + order.bytes);
  // The top word is 0 in every real slot, which keeps the seed apart.
  bytes += 8;
}

void SlotLayout::addSums(const FoldKind &kind, llvm::ArrayRef<Storage> values) {
  bool isExact = kind.encoding == Encoding::Powers;
  auto addSum = [&](llvm::SmallVector<unsigned, 2> factors) {
    Field &field = fields.emplace_back(Field{.offset = bytes});
    // A word more than the product needs leaves room for any count of rows.
    unsigned bits = 64;
    for (unsigned factor : field.factors = std::move(factors)) {
      field.name += "xy"[factor];
      bits += isExact ? values[factor].bits : 0;
    }
    bytes += field.bytes = 8 * llvm::divideCeil(bits, 64);
  };
  fields.push_back({.name = "count", .bytes = bytes});
  for (unsigned operand = 0; operand < operands; ++operand)
    addSum({operand});
  for (unsigned operand = 0; operand < operands; ++operand)
    addSum({operand, operand});
  if (operands > 1)
    addSum({0, 1});
  for (unsigned operand = 0; !isExact && operand < operands; ++operand)
    fields.push_back({.name = fields[1 + operand].name + "_origin",
                      .offset = std::exchange(bytes, bytes + 8),
                      .bytes = 8});
}

const SlotLayout::Field &
SlotLayout::getSum(llvm::ArrayRef<unsigned> factors) const {
  return *llvm::find_if(fields, [&](const Field &field) {
    return factors.equals(field.factors);
  });
}

SlotLayout::SlotLayout(const FoldKind &kind, llvm::ArrayRef<Storage> values)
    : operands(values.size()) {
  if (kind.encoding == Encoding::Packed) {
    addPackedFields(kind, values);
  } else if (kind.givesStatistics()) {
    addSums(kind, values);
  } else if (kind.encoding == Encoding::Runs) {
    bytes = 0;
    for (const char *name : {"count", "least", "greatest"})
      fields.push_back({.name = name,
                        .offset = std::exchange(bytes, bytes + 8),
                        .bytes = 8});
  } else {
    bool hasFloats = !values.empty() && isReal(values[0]);
    isFloat = hasFloats && kind.encoding == Encoding::Sum;
    // Twice the width leaves room for totals, and for a seed that is no value.
    if (!values.empty() && !hasFloats)
      bytes = std::max(bytes, 2 * values[0].bits / 8U);
    fields.push_back({.bytes = bytes, .isOrderedFloat = hasFloats && !isFloat});
  }
  seed = getSeedBits(kind.seed, 8 * bytes, isFloat);
}
