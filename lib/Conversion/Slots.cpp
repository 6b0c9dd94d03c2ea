// Emits each fold kind's arithmetic.

#include "Conversion/Slots.h"

#include "Conversion/Runs.h"
#include "Conversion/StatisticSlots.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

bool fold::hasBitSlots(Value state) {
  return getFoldKind(cast<StateType>(state.getType())).encoding ==
         Encoding::Bit;
}

Value fold::getSlotAddress(Emitter &e, Value state, Value group) {
  auto buffer = state.getDefiningOp<BufferOp>();
  if (hasBitSlots(state))
    return e.at(buffer.getData(), e.getI8Type(), e.lshr(group, 3));
  uint64_t stride = buffer.getStride().value_or(
      getSlotBytes(cast<StateType>(state.getType())));
  return e.at(buffer.getData(), e.getI8Type(),
              e.mul(group, static_cast<int64_t>(stride)));
}

Value fold::loadSlot(Emitter &e, Value state, Value group) {
  Value address = getSlotAddress(e, state, group);
  if (!hasBitSlots(state))
    return e.load(getSlotType(cast<StateType>(state.getType())), address);
  Value byte = e.resize(e.load(e.getI8Type(), address), 64, false);
  return e.bitAnd(e.lshr(byte, e.bitAnd(group, 7)), 1);
}

//===----------------------------------------------------------------------===//
// Rows to slots
//===----------------------------------------------------------------------===//

Value fold::widenFloat(Emitter &e, Value value) {
  Type f64 = Emitter::withElement(value.getType(), e.getF64Type());
  return value.getType() == f64 ? value : e.create<arith::ExtFOp>(f64, value);
}

/// Swaps a float's bits and the integer with its order: negative floats grow
/// in magnitude where integers shrink.
static Value flipNegatives(Emitter &e, Value bits) {
  return e.bitXor(bits, e.lshr(e.ashr(bits, 63), 1));
}

Value fold::encodeOrdered(Emitter &e, Value value, Type element,
                          unsigned width) {
  if (!isFloat(element))
    return e.resize(value, width, element.isSignedInteger());
  constexpr int64_t positiveNaN = 0x7FF8'0000'0000'0000;
  Value wide = widenFloat(e, value);
  Value bits =
      e.bitcast(wide, Emitter::withElement(wide.getType(), e.getI64Type()));
  Value isNumber =
      e.create<arith::CmpFOp>(arith::CmpFPredicate::ORD, wide, wide);
  return e.select(isNumber, flipNegatives(e, bits), positiveNaN);
}

/// Returns an `f64` that is never -0.0, which is the empty sum.
static Value encodeTerm(Emitter &e, Value value) {
  Value wide = widenFloat(e, value);
  return e.binary<arith::AddFOp>(wide, 0);
}

/// Applies, or undoes, the flips of a field.
static Value flipField(Emitter &e, const SlotLayout::Field &field, Value bits) {
  return e.bitXor(bits, e.constant(bits.getType(), field.getFlips()));
}

Value fold::joinFields(Emitter &e, const SlotLayout &layout,
                       function_ref<Value(const SlotLayout::Field &)> get) {
  if (layout.fields.size() == 1)
    return get(layout.fields[0]);
  Value slot = e.get(e.getIntegerType(8 * layout.bytes), 0);
  for (const SlotLayout::Field &field : layout.fields) {
    Value bits = get(field);
    if (bits.getType().isF64())
      bits = e.bitcast(bits, e.getI64Type());
    slot = e.bitOr(slot, e.shl(e.resize(bits, 8 * layout.bytes, false),
                               8 * int64_t{field.offset}));
  }
  return slot;
}

Value fold::extractField(Emitter &e, Value slot,
                         const SlotLayout::Field &field) {
  return e.resize(e.lshr(slot, 8 * int64_t{field.offset}), 8 * field.bytes,
                  false);
}

static Value packPayload(Emitter &e, StateType state, ValueRange values) {
  SlotLayout layout = getSlotLayout(state);
  return joinFields(e, layout, [&](const SlotLayout::Field &field) {
    size_t index = &field - layout.fields.data();
    Type element = state.getElements()[index];
    // The two zeros are equal in the order.
    Value value = index && isFloat(element) ? encodeTerm(e, values[index])
                                            : values[index];
    return flipField(e, field,
                     encodeOrdered(e, value, element, 8 * field.bytes));
  });
}

Value fold::encodeRow(Emitter &e, StateType state, ValueRange values) {
  Encoding encoding = getFoldKind(state).encoding;
  Type slot = getSlotType(state);
  if (getFoldKind(state).takesNoValue())
    return e.i64(1);
  if (encoding == Encoding::Runs)
    return encodeRuns(e, state, e.i64(1), values[0], values[0]);
  if (encoding == Encoding::Packed)
    return packPayload(e, state, values);
  if (getFoldKind(state).givesStatistics())
    return encodeStatistics(e, state, values);
  if (slot.isF64())
    return encodeTerm(e, values[0]);
  return encodeOrdered(e, values[0], state.getElements()[0],
                       slot.getIntOrFloatBitWidth());
}

//===----------------------------------------------------------------------===//
// Slots to slots
//===----------------------------------------------------------------------===//

vector::CombiningKind fold::getReduction(Law law) {
  return *vector::symbolizeCombiningKind(getLawInfo(law).operation);
}

Value fold::applyLaw(Emitter &e, Law law, Value lhs, Value rhs) {
  return vector::makeArithReduction(e, e.getLoc(), getReduction(law), lhs, rhs);
}

Value fold::hasValue(Emitter &e, StateType state, Value slot) {
  Type type = slot.getType();
  if (!getFoldKind(state).marksEmpty())
    return e.get(Emitter::withElement(type, e.getI1Type()), -1);
  Value seed = e.constant(type, getSeed(state));
  if (!getSlotType(state).isF64())
    return e.differs(slot, seed);
  Type bits = Emitter::withElement(type, e.getI64Type());
  return e.differs(e.bitcast(slot, bits), e.bitcast(seed, bits));
}

/// Whether the seed is no identity of the plain law, and so needs a test.
static bool hasSymbolicSeed(StateType state) {
  const FoldKind &info = getFoldKind(state);
  return info.law == Law::Add && info.marksEmpty() &&
         !getSlotType(state).isF64();
}

/// Turns the seed of a sum into 0. A wide sum would need nearly 2^64 rows to
/// have the seed's top word, so that word alone is tested.
static Value clearSeed(Emitter &e, StateType state, Value slot) {
  int64_t low = 8 * getSlotBytes(state) - 64;
  if (!low)
    return e.select(hasValue(e, state, slot), slot, 0);
  Value top = e.resize(e.lshr(slot, low), 64, false);
  top = e.select(e.differs(top, INT64_MIN), top, 0);
  return e.bitOr(e.shl(e.resize(top, low + 64, false), low),
                 e.resize(e.resize(slot, low, false), low + 64, false));
}

static Value extendSlot(Emitter &e, StateType state, Value slot, Value rows) {
  if (getFoldKind(state).givesStatistics())
    return mergeStatistics(e, state, slot, rows);
  if (state.getKind() == Kind::Runs)
    return mergeRuns(e, state, slot, rows);
  if (hasSymbolicSeed(state))
    slot = clearSeed(e, state, slot);
  return applyLaw(e, getFoldKind(state).law, slot, rows);
}

void fold::updateSlot(Emitter &e, Value sink, Value group, Value rows,
                      Value isKept) {
  auto state = cast<StateType>(sink.getType());
  Value address = getSlotAddress(e, sink, group);
  if (isKept)
    address = e.select(isKept, address,
                       e.name("dropped", e.allocate(getSlotType(state), 1)));
  if (!hasBitSlots(sink)) {
    Value slot = e.load(getSlotType(state), address);
    return e.store(extendSlot(e, state, slot, rows), address);
  }
  Value bit = e.resize(e.differs(rows, 0), 8, false);
  bit = e.shl(bit, e.resize(e.bitAnd(group, 7), 8, false));
  e.store(e.bitOr(e.load(e.getI8Type(), address), bit), address);
}

Value fold::mergeSlots(Emitter &e, StateType state, Value lhs, Value rhs) {
  Value merged = extendSlot(e, state, lhs, rhs);
  if (hasSymbolicSeed(state))
    return e.select(hasValue(e, state, rhs), merged, lhs);
  return merged;
}

//===----------------------------------------------------------------------===//
// Slots to values
//===----------------------------------------------------------------------===//

Value fold::decodeSlot(Emitter &e, StateType state, Value slot, Type element) {
  SlotLayout layout = getSlotLayout(state);
  if (layout.isFloat)
    return slot;
  if (const SlotLayout::Field &payload = layout.fields[0];
      layout.fields.size() > 1)
    slot = flipField(e, payload, e.resize(slot, 8 * payload.bytes, false));
  if (!isFloat(element))
    return e.resize(slot, element.getIntOrFloatBitWidth(), true);
  Value wide = e.bitcast(flipNegatives(e, slot), e.getF64Type());
  return element.isF64() ? wide : e.create<arith::TruncFOp>(element, wide);
}
