// Lays out a bundle's partial results for one tile in few 64-bit words.

#include "Emit/PartialLayout.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// Returns a signed width that holds every value of an integer lane. It looks
/// `depth` ops back.
static unsigned getSignificantBits(Value lane, unsigned depth = 8) {
  Type element = getElementType(lane);
  unsigned whole = getSignedWidth(element);
  Operation *op = lane.getDefiningOp();
  if (!op || !depth || !element.isSignedInteger())
    return whole;
  auto bitsOf = [&](unsigned operand) {
    return getSignificantBits(op->getOperand(operand), depth - 1);
  };
  return std::min(
      whole, TypeSwitch<Operation *, unsigned>(op)
                 .Case([](ConstantOp op) {
                   return cast<IntegerAttr>(op.getValue())
                       .getValue()
                       .getSignificantBits();
                 })
                 .Case([&](CastOp op) {
                   return isInteger(getElementType(op.getInput())) ? bitsOf(0)
                                                                   : whole;
                 })
                 .Case<AddOp, SubOp>(
                     [&](auto) { return std::max(bitsOf(0), bitsOf(1)) + 1; })
                 .Case([&](MulOp) { return bitsOf(0) + bitsOf(1); })
                 .Case([&](SelectOp) { return std::max(bitsOf(1), bitsOf(2)); })
                 .Default(whole));
}

static const FoldKind &getInfo(UpdateOp update) {
  return getFoldKind(update.getSink().getType());
}

static Value getSource(UpdateOp update) {
  if (update.getValues().empty())
    return nullptr;
  return getNarrowestSource(update.getValues().front());
}

bool PartialLayout::canHold(UpdateOp update) {
  Encoding encoding = getInfo(update).encoding;
  if (encoding != Encoding::Ordered)
    return encoding != Encoding::Packed;
  Value source = getSource(update);
  return isFloat(getElementType(source)) || getSignificantBits(source) <= 64;
}

/// Whether a column reads a state, whose last word of rows is never padded.
static bool readsState(Value column, DenseSet<Value> &seen) {
  Operation *op = column.getDefiningOp();
  if (!op || !getElementType(column) || !seen.insert(column).second)
    return false;
  return isa<DecodeOp>(op) ||
         llvm::any_of(op->getOperands(),
                      [&](Value operand) { return readsState(operand, seen); });
}

bool PartialLayout::canServe(Strategy strategy, const Bundle &bundle) {
  if (strategy != Strategy::Registers && strategy != Strategy::Table)
    return true;
  if (!bundle.groups || !llvm::all_of(bundle.updates, canHold))
    return false;
  uint64_t words = llvm::SaturatingMultiply<uint64_t>(
      *bundle.groups, PartialLayout(bundle).words.size());
  // The table should stay in the first-level cache, and cost little to empty.
  if (strategy == Strategy::Table)
    return words <= 4096 && *bundle.groups <= 1024;
  DenseSet<Value> seen;
  return words <= 64 && llvm::none_of(bundle.getColumns(), [&](Value column) {
           return readsState(column, seen);
         });
}

void PartialLayout::addField(Field field, bool isFloat) {
  Word *word = llvm::find_if(words, [&](const Word &word) {
    return word.usedBits + field.width <= 64;
  });
  if (word == words.end())
    word = &words.emplace_back(Word{field.law, isFloat, 0});
  field.word = word - words.begin();
  field.shift = word->usedBits;
  word->usedBits += field.width;
  fields.push_back(field);
}

PartialLayout::PartialLayout(const Bundle &bundle) {
  DenseSet<std::tuple<Value, Value, Law>> placed;
  SetVector<Value> guards;
  for (UpdateOp update : bundle.updates) {
    Value source = getSource(update), guard = bundle.getGuard(update);
    Law law = getInfo(update).law;
    guards.insert(guard);
    if (!source || !placed.insert({source, guard, law}).second)
      continue;
    bool addsFloats = law == Law::Add && isFloat(getElementType(source));
    if (law != Law::Add || addsFloats) {
      addField({.source = source, .guard = guard, .law = law}, addsFloats);
      continue;
    }
    unsigned bits = getSignificantBits(source), shift = 0;
    for (; bits - shift + kTileRowBits > 64; shift += kLimbBits)
      addField({.source = source,
                .guard = guard,
                .sourceShift = shift,
                .isTop = false});
    addField({.source = source,
              .guard = guard,
              .sourceShift = shift,
              .width = bits - shift + kTileRowBits});
  }
  // They come last, so that a lone sum needs no shift.
  for (Value guard : guards)
    addField({.guard = guard, .width = 2 + kTileRowBits});
}

SmallVector<unsigned> PartialLayout::getFields(UpdateOp update,
                                               Value guard) const {
  SmallVector<unsigned> indices;
  for (auto [index, field] : llvm::enumerate(fields))
    if (field.source == getSource(update) && field.guard == guard &&
        field.law == getInfo(update).law)
      indices.push_back(index);
  return indices;
}
