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

/// Returns what one field of `update`'s slot folds, not yet placed in words.
static PartialLayout::Field
describePart(UpdateOp update, const SlotLayout::Field &part, Value guard) {
  ValueRange values = update.getValues();
  SmallVector<Value, 2> columns;
  if (getInfo(update).givesStatistics())
    for (unsigned factor : part.factors)
      columns.push_back(getNarrowestSource(values[factor]));
  else if (!values.empty())
    columns.push_back(getNarrowestSource(values[0]));
  columns.resize(2);
  // A scatter's partial result is a count, as is any that takes no value.
  return {columns[0], columns[1], guard,
          values.empty() ? Law::Add : getInfo(update).law};
}

static unsigned getSignificantBits(const PartialLayout::Field &field) {
  return getSignificantBits(field.source) +
         (field.factor ? getSignificantBits(field.factor) : 0);
}

bool PartialLayout::canHold(UpdateOp update) {
  Encoding encoding = getInfo(update).encoding;
  if (encoding == Encoding::Packed || encoding == Encoding::Moments ||
      encoding == Encoding::Runs)
    return false;
  SlotLayout slot = getSlotLayout(update.getSink().getType());
  return llvm::all_of(slot.fields, [&](const SlotLayout::Field &part) {
    Field whole = describePart(update, part, /*guard=*/nullptr);
    // A plain sum can be taken in limbs.
    return (encoding != Encoding::Ordered && !whole.factor) ||
           isFloat(getElementType(whole.source)) ||
           getSignificantBits(whole) <= 64;
  });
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

void PartialLayout::addFields(Field whole) {
  bool addsFloats =
      whole.law == Law::Add && isFloat(getElementType(whole.source));
  if (whole.law != Law::Add || addsFloats)
    return addField(whole, addsFloats);
  unsigned bits = getSignificantBits(whole) + kTileRowBits;
  Field limb = whole;
  for (limb.isTop = false; bits - limb.sourceShift > 64;
       limb.sourceShift += kLimbBits)
    addField(limb);
  whole.sourceShift = limb.sourceShift;
  whole.width = bits - limb.sourceShift;
  addField(whole);
}

PartialLayout::PartialLayout(const Bundle &bundle) {
  SetVector<Value> guards;
  for (UpdateOp update : bundle.updates) {
    Value guard = bundle.getGuard(update);
    guards.insert(guard);
    for (const auto &part : getSlotLayout(update.getSink().getType()).fields)
      if (Field whole = describePart(update, part, guard);
          whole.source && getFields(update, part, guard).empty())
        addFields(whole);
  }
  // They come last, so that a lone sum needs no shift.
  for (Value guard : guards)
    addField({.guard = guard, .width = 2 + kTileRowBits});
}

SmallVector<unsigned> PartialLayout::getFields(UpdateOp update,
                                               const SlotLayout::Field &part,
                                               Value guard) const {
  Field whole = describePart(update, part, guard);
  SmallVector<unsigned> indices;
  for (auto [index, field] : llvm::enumerate(fields))
    if (field.source == whole.source && field.factor == whole.factor &&
        field.guard == guard && field.law == whole.law)
      indices.push_back(index);
  return indices;
}
