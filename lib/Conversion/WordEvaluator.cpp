// Emits a mask's 64 bits for one word of rows.

#include "Conversion/WordEvaluator.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace segfold::fold;

WordEvaluator::WordEvaluator(Emitter &e, Value word, Value clip,
                             bool readsStates)
    : e(e), firstRow(e.mul(word, kWordRows)), clip(clip),
      readsStates(readsStates), vectors(e, firstRow, kWordRows) {}

Value WordEvaluator::operator()(Value mask) {
  return mask ? e.bitAnd(evaluate(mask, clip), clip) : clip;
}

Value WordEvaluator::evaluate(Value mask, Value needed) {
  if (Value known = words.lookup(mask))
    return known;
  if (mask.hasOneUse())
    return dispatch(mask, needed);
  Value bits = dispatch(mask, clip);
  return words[mask] = bits;
}

Value WordEvaluator::evaluateConjunction(AndOp op, Value needed) {
  SmallVector<Value> terms, pending = {op.getRhs(), op.getLhs()};
  while (!pending.empty()) {
    Value term = pending.pop_back_val();
    if (auto nested = term.getDefiningOp<AndOp>(); nested && term.hasOneUse())
      pending.append({nested.getRhs(), nested.getLhs()});
    else
      terms.push_back(term);
  }
  std::ranges::stable_partition(
      terms, [&](Value term) { return costs.isCheap(term); });
  for (Value term : terms)
    needed = e.bitAnd(evaluate(term, needed), needed);
  return needed;
}

Value WordEvaluator::evaluateByRow(Value mask, Value needed) {
  Variable bits(e, "passed", e.i64(0));
  e.forEachBit(needed, [&](Value bit) {
    Value holds = RowEvaluator(e, e.add(firstRow, bit))(mask);
    Value placed = e.shl(e.resize(holds, 64, false), bit);
    bits.set(e.bitOr(bits.get(), placed));
  });
  return bits.get();
}

Value WordEvaluator::dispatch(Value mask, Value needed) {
  // The tests of a slot rarely exclude a group, so a loop for each would only
  // lengthen the code.
  if (readsStates && !costs.isCheap(mask))
    return evaluateByRow(mask, needed);
  return TypeSwitch<Operation *, Value>(mask.getDefiningOp())
      .Case([&](AndOp op) { return evaluateConjunction(op, needed); })
      .Case([&](OrOp op) {
        Value lhs = evaluate(op.getLhs(), needed);
        Value undecided = e.bitAnd(e.bitNot(lhs), needed);
        return e.bitOr(lhs, evaluate(op.getRhs(), undecided));
      })
      .Case([&](XorOp op) {
        Value lhs = evaluate(op.getLhs(), needed);
        return e.bitXor(lhs, evaluate(op.getRhs(), needed));
      })
      .Case([&](NotOp op) { return e.bitNot(evaluate(op.getInput(), needed)); })
      .Default([&](Operation *) {
        return costs.isCheap(mask) ? e.bitcast(vectors(mask), e.getI64Type())
                                   : evaluateByRow(mask, needed);
      });
}
