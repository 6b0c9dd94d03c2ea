// Emits the counting of a sorted key's runs.
//
// A slot counts the distinct keys from its least to its greatest. Two slots can
// thus share a key only where their ranges touch, unless those overlap. The
// count is then unknown, and stays so.

#include "Conversion/Runs.h"

#include "Conversion/RowEvaluator.h"
#include "Conversion/Slots.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

static Value joinRuns(Emitter &e, StateType state, ArrayRef<Value> fields) {
  return joinFields(
      e, getSlotLayout(state),
      [&](const SlotLayout::Field &field) { return fields[field.offset / 8]; });
}

static Value isLowerKey(Emitter &e, StateType state, Value lhs, Value rhs) {
  return e.compare(state.getElements()[0].isSignedInteger()
                       ? Emitter::Compare::slt
                       : Emitter::Compare::ult,
                   lhs, rhs);
}

Value fold::encodeRuns(Emitter &e, StateType state, Value count, Value least,
                       Value greatest) {
  Type key = state.getElements()[0];
  return joinRuns(e, state,
                  {count, encodeOrdered(e, least, key, 64),
                   encodeOrdered(e, greatest, key, 64)});
}

Value fold::mergeRuns(Emitter &e, StateType state, Value lhs, Value rhs) {
  struct Side {
    Value count, least, greatest;
  };
  auto split = [&, fields = getSlotLayout(state).fields](Value slot) {
    return Side{extractField(e, slot, fields[0]),
                extractField(e, slot, fields[1]),
                extractField(e, slot, fields[2])};
  };
  auto isLower = [&](Value x, Value y) { return isLowerKey(e, state, x, y); };
  Side a = split(lhs), b = split(rhs);

  Value touch = e.equal(a.greatest, b.least);
  touch = e.bitOr(touch, e.equal(b.greatest, a.least));
  Value count = e.add(a.count, b.count);
  count = e.sub(count, e.resize(touch, 64, false));

  Value overlap = isLower(b.least, a.greatest);
  overlap = e.bitAnd(overlap, isLower(a.least, b.greatest));
  Value wasUnsorted =
      e.compare(Emitter::Compare::slt, e.bitOr(a.count, b.count), 0);
  Value isUnsorted = e.bitOr(overlap, wasUnsorted);
  Value both = joinRuns(
      e, state,
      {e.select(isUnsorted, e.i64(SlotLayout::kUnsorted), count),
       e.select(isLower(a.least, b.least), a.least, b.least),
       e.select(isLower(a.greatest, b.greatest), b.greatest, a.greatest)});
  both = e.select(e.equal(a.count, 0), rhs, both);
  return e.select(e.equal(b.count, 0), lhs, both);
}

/// Returns the selected rows of a word that are the first of their run to be.
/// A sum carries each start that is not selected up to the next row that is.
static Value findFirstsOfRuns(Emitter &e, Value starts, Value selected) {
  Value gaps = e.bitNot(selected);
  Value carried = e.add(gaps, e.bitAnd(starts, gaps));
  return e.bitAnd(e.bitOr(carried, starts), selected);
}

static void countRunsInWord(Emitter &e, UpdateOp update, Value first,
                            Value selected) {
  StateType state = update.getSink().getType();
  auto getKey = [&](Value bit) {
    return RowEvaluator(e, e.add(first, bit))(update.getValues()[0]);
  };
  auto add = [&](Value count, Value least, Value greatest) {
    updateSlot(e, update.getSink(), e.i64(0),
               encodeRuns(e, state, count, least, greatest));
  };

  Value keys = RowEvaluator(e, first, kWordRows)(update.getValues()[0]);
  SmallVector<int64_t> earlier = {0};
  llvm::append_range(earlier, llvm::seq(kWordRows - 1));
  Value before = e.create<vector::ShuffleOp>(keys, keys, earlier);
  Value starts = e.bitcast(e.differs(keys, before), e.getI64Type());
  Value falls = e.bitcast(isLowerKey(e, state, keys, before), e.getI64Type());

  Value lowest = e.create<LLVM::CountTrailingZerosOp>(e.getI64Type(), selected,
                                                      /*is_zero_poison=*/true);
  Value above = e.create<LLVM::CountLeadingZerosOp>(e.getI64Type(), selected,
                                                    /*is_zero_poison=*/true);
  // The rows after the first that is selected, up to the last.
  Value later = e.shl(e.i64(-2), lowest);
  later = e.bitAnd(later, e.lshr(e.i64(-1), above));
  auto addAll = [&] {
    Value firsts = findFirstsOfRuns(e, e.bitAnd(starts, later), selected);
    Value count = e.add(e.popcount(firsts), 1), least = getKey(lowest);
    add(count, least, getKey(e.bitXor(above, kWordRows - 1)));
  };
  auto addEach = [&] {
    e.forEachBit(selected, [&](Value bit) {
      Value key = getKey(bit);
      add(e.i64(1), key, key);
    });
  };
  e.when(e.equal(e.bitAnd(falls, later), 0), addAll, addEach);
}

void fold::countRuns(const Bundle &bundle, const Strip &strip) {
  strip.forEachWord([&](Value first, Value selected) {
    strip.e.when(strip.e.differs(selected, 0), [&] {
      for (UpdateOp update : bundle.updates)
        countRunsInWord(strip.e, update, first, selected);
    });
  });
}
