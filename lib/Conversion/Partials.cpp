// Emits a bundle's partial results for one tile, in registers or in a table.

#include "Conversion/Partials.h"

#include "Conversion/Slots.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

Partials::Partials(Emitter &e, const Bundle &bundle, Value rows)
    : e(e), bundle(bundle), layout(bundle),
      groups(static_cast<int64_t>(bundle.groups.value_or(1))),
      words(layout.words.size()), worthwhile(e.below(e.i64(4 * groups), rows)),
      table(e.name("table", e.allocate(e.getI64Type(), (groups + 1) * words))) {
  if (bundle.strategy == Strategy::Table) {
    e.forRange(0, e.select(worthwhile, e.i64(groups), 0), [&](Value group) {
      for (unsigned word = 0; word < words; ++word)
        e.store(getIdentity(word, getType(word)), getTableAddress(group, word));
    });
    return;
  }
  for (int64_t group = 0; group < groups; ++group)
    for (unsigned word = 0; word < words; ++word)
      registers.emplace_back(
          e, "partial",
          getIdentity(word, VectorType::get(getVectorRows(), getType(word))));
}

/// Each addition to a register waits for the one before. So that the CPU has
/// others to do meanwhile, a partial result that is nearly alone takes several.
int64_t Partials::getVectorRows() const {
  int64_t count = groups * words;
  return kVectorRows * (count == 1 ? 4 : count == 2 ? 2 : 1);
}

Type Partials::getType(unsigned word) {
  return layout.words[word].isFloat ? Type(e.getF64Type()) : e.getI64Type();
}

Value Partials::getIdentity(unsigned word, Type type) {
  return e.get(type, getLawInfo(layout.words[word].law).identity);
}

Value Partials::getTableAddress(Value group, unsigned word) {
  return e.at(table, e.getI64Type(), e.add(e.mul(group, words), word));
}

//===----------------------------------------------------------------------===//
// Adding rows
//===----------------------------------------------------------------------===//

Value Partials::encode(RowEvaluator &row, const PartialLayout::Field &field) {
  Type element = getElementType(field.source);
  Value value = row(field.source);
  if (layout.words[field.word].isFloat)
    return widenFloat(e, value);
  if (field.factor) {
    value = encodeOrdered(e, value, element, 64);
    value = e.mul(value, encodeOrdered(e, row(field.factor),
                                       getElementType(field.factor), 64));
    element = getSignedType(e.getContext(), 64);
  }
  if (field.sourceShift)
    value = element.isSignedInteger() ? e.ashr(value, field.sourceShift)
                                      : e.lshr(value, field.sourceShift);
  value = encodeOrdered(e, value, element, 64);
  if (!field.isTop)
    value = e.bitAnd(value, (int64_t{1} << PartialLayout::kLimbBits) - 1);
  return value;
}

SmallVector<Value> Partials::encode(RowEvaluator &rows, int64_t width) {
  Type shape = e.getI64Type();
  if (width > 1)
    shape = VectorType::get(width, shape);
  SmallVector<Value> encoded(words);
  for (const PartialLayout::Field &field : layout.fields) {
    Value value = field.source ? encode(rows, field) : e.get(shape, 1);
    if (field.guard)
      value = e.select(rows(field.guard), value,
                       getIdentity(field.word, value.getType()));
    Value &word = encoded[field.word];
    word = word ? e.add(word, e.shl(value, field.shift)) : value;
  }
  return encoded;
}

void Partials::addRow(ValueRange encoded, Value group) {
  for (auto [word, value] : llvm::enumerate(encoded)) {
    Value address = getTableAddress(group, word);
    Value partial = e.load(getType(word), address);
    e.store(applyLaw(e, layout.words[word].law, partial, value), address);
  }
}

void Partials::addVector(Value row, Value selected) {
  RowEvaluator evaluate(e, row, getVectorRows());
  Value keys = evaluate.getGroup(bundle.by);
  SmallVector<Value> encoded = encode(evaluate, getVectorRows());
  for (int64_t group = 0; group < groups; ++group) {
    Value members = e.bitAnd(selected, e.equal(keys, group));
    for (auto [word, value] : llvm::enumerate(encoded)) {
      const Variable &partial = registers[group * words + word];
      Value term = e.select(members, value, getIdentity(word, value.getType()));
      partial.set(applyLaw(e, layout.words[word].law, partial.get(), term));
    }
  }
}

//===----------------------------------------------------------------------===//
// Flushing
//===----------------------------------------------------------------------===//

void Partials::flushGroup(Value group) {
  SmallVector<Value> rest, fields;
  for (unsigned word = 0; word < words; ++word)
    rest.push_back(e.load(getType(word), getTableAddress(group, word)));
  for (const PartialLayout::Field &field : layout.fields) {
    Value &word = rest[field.word];
    if (field.width == 64) {
      fields.push_back(word);
      continue;
    }
    fields.push_back(e.resize(e.resize(word, field.width, true), 64, true));
    word = e.lshr(e.sub(word, fields.back()), field.width);
  }

  auto getTotal = [&](UpdateOp update, Value guard) {
    SlotLayout slot = getSlotLayout(update.getSink().getType());
    return joinFields(e, slot, [&](const SlotLayout::Field &part) {
      Value total;
      for (unsigned index : layout.getFields(update, part, guard)) {
        Value limb = fields[index];
        if (!limb.getType().isF64())
          limb = e.shl(e.resize(limb, 8 * part.bytes, true),
                       layout.fields[index].sourceShift);
        total = total ? e.add(total, limb) : limb;
      }
      return total;
    });
  };
  for (auto [count, field] : llvm::zip_equal(fields, layout.fields)) {
    if (field.source)
      continue;
    e.when(e.differs(count, 0), [&] {
      for (UpdateOp update : bundle.updates)
        if (bundle.getGuard(update) == field.guard)
          updateSlot(e, update.getSink(), group, getTotal(update, field.guard));
    });
  }
}

void Partials::flush() {
  // Passing through the table lets one short loop serve every group.
  for (auto [index, partial] : llvm::enumerate(registers)) {
    Law law = layout.words[index % words].law;
    e.storeAt(e.create<vector::ReductionOp>(getReduction(law), partial.get()),
              table, static_cast<int64_t>(index));
  }
  e.forRange(0, e.select(worthwhile, e.i64(groups), 0),
             [&](Value group) { flushGroup(group); });
}
