// Emits the arithmetic of power sums and moments.

#include "Conversion/StatisticSlots.h"

#include "Conversion/Slots.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

using SlotField = SlotLayout::Field;

static Value encodePowers(Emitter &e, StateType state, ValueRange values) {
  ArrayRef<Type> elements = state.getElements();
  return joinFields(e, getSlotLayout(state), [&](const SlotField &field) {
    if (field.factors.empty())
      return e.i64(1);
    // The top word of a field is only for carries.
    unsigned bits = 8 * field.bytes - 64;
    Value product = e.get(e.getIntegerType(bits), 1);
    bool isSigned = false;
    for (unsigned factor : field.factors) {
      bool hasSign = elements[factor].isSignedInteger();
      product = e.mul(e.resize(values[factor], bits, hasSign), product);
      isSigned |= hasSign;
    }
    return e.resize(product, bits + 64, isSigned);
  });
}

Value fold::encodeStatistics(Emitter &e, StateType state, ValueRange values) {
  if (state.getKind() == Kind::PowerSums)
    return encodePowers(e, state, values);
  SlotLayout layout = getSlotLayout(state);
  return joinFields(e, layout, [&](const SlotField &field) {
    for (auto [operand, value] : llvm::enumerate(values))
      if (&field == &layout.getOrigin(operand))
        return widenFloat(e, value);
    return e.i64(field.factors.empty());
  });
}

/// This is the method of Chan, Golub and LeVeque: the squared deviations of
/// each side, and those that the gap between their means adds.
static Value mergeMoments(Emitter &e, const SlotLayout &layout, Value lhs,
                          Value rhs) {
  auto real = [&](Value slot, const SlotField &field) {
    return e.bitcast(extractField(e, slot, field), e.getF64Type());
  };
  auto toReal = [&](Value count) -> Value {
    return e.create<arith::SIToFPOp>(e.getF64Type(), count);
  };
  auto add = [&](Value a, Value b) { return e.binary<arith::AddFOp>(a, b); };
  auto sub = [&](Value a, Value b) { return e.binary<arith::SubFOp>(a, b); };
  auto mul = [&](Value a, Value b) { return e.binary<arith::MulFOp>(a, b); };

  Value before = extractField(e, lhs, layout.getSum({}));
  Value added = extractField(e, rhs, layout.getSum({}));
  Value count = e.add(before, added), hadRows = e.differs(before, 0);
  Value share = toReal(added);
  share = e.binary<arith::DivFOp>(share, toReal(e.max(count, 1)));
  Value weight = mul(toReal(before), share);

  DenseMap<const SlotField *, Value> merged = {{&layout.getSum({}), count}};
  SmallVector<Value, 2> gaps;
  for (unsigned operand = 0; operand < layout.operands; ++operand) {
    const SlotField &origin = layout.getOrigin(operand),
                    &mean = layout.getSum(operand);
    Value other = real(rhs, origin), own = real(lhs, mean);
    Value kept = e.select(hadRows, real(lhs, origin), other);
    merged[&origin] = add(kept, sub(other, other));
    Value gap = sub(real(rhs, mean), own);
    gaps.push_back(add(sub(other, kept), gap));
    merged[&mean] = add(own, mul(gaps.back(), share));
  }
  return joinFields(e, layout, [&](const SlotField &field) {
    if (field.factors.size() < 2)
      return merged.at(&field);
    // In this order, a gap from an empty side cannot overflow.
    Value term =
        mul(mul(gaps[field.factors[0]], weight), gaps[field.factors[1]]);
    term = add(real(rhs, field), term);
    return add(real(lhs, field), term);
  });
}

Value fold::mergeStatistics(Emitter &e, StateType state, Value lhs, Value rhs) {
  SlotLayout layout = getSlotLayout(state);
  if (state.getKind() == Kind::Moments)
    return mergeMoments(e, layout, lhs, rhs);
  return joinFields(e, layout, [&](const SlotField &field) {
    Value own = extractField(e, lhs, field);
    return e.add(own, extractField(e, rhs, field));
  });
}
