// Lays out a bundle's partial results for one tile in few 64-bit words.

#include "Emit/PartialLayout.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// Returns a range that holds every value of an integer lane. It looks `depth`
/// ops back.
static Interval getRawRange(Value lane, unsigned depth) {
  if (Type element = getElementType(lane); !element || !isInteger(element))
    return {};
  Interval whole = Interval::of(getElementType(lane));
  auto op = lane.getDefiningOp<RowOp>();
  if (!op || !depth)
    return whole;
  Interval exact =
      op.inferRange(llvm::map_to_vector(op->getOperands(), [&](Value operand) {
        return getRawRange(operand, depth - 1);
      }));
  // A result that wraps can be anything.
  return whole.contains(exact) ? exact : whole;
}

/// Returns a signed width that holds every value of an integer lane or a mask.
static unsigned getSignificantBits(Value column) {
  if (Type element = getElementType(column); !element.isSignedInteger())
    return getSignedWidth(element);
  return getRawRange(column, /*depth=*/8).getSignificantBits();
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
