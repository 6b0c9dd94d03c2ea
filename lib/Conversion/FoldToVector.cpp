// Lowers tiles, seeds and merges to vector loops.

#include "Conversion/Partials.h"
#include "Conversion/Slots.h"
#include "Conversion/TileLowering.h"
#include "Transforms/Passes.h"
#include "mlir/IR/Iterators.h"

namespace segfold::fold {
#define GEN_PASS_DEF_CONVERTFOLDTOVECTOR
#include "Transforms/Passes.h.inc"
} // namespace segfold::fold

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// Emits the work for one group, or for a vector of them if `shape` is one.
using GroupBody = function_ref<void(Value group, Type shape)>;

/// Visits the groups of some sinks, a vector at a time where their slots are
/// single words that lie one after another.
static void forEachGroup(Emitter &e, ValueRange sinks, GroupBody body) {
  Value groups = sinks[0].getDefiningOp<BufferOp>().getLength();
  Value done = e.i64(0);
  if (llvm::all_of(sinks, [](Value sink) {
        return !sink.getDefiningOp<BufferOp>().getStride() &&
               getSlotBytes(cast<StateType>(sink.getType())) == 8;
      })) {
    done = e.bitAnd(groups, -kVectorRows);
    e.forRange(0, done, kVectorRows, [&](Value group) {
      body(group, VectorType::get(kVectorRows, e.getI64Type()));
    });
  }
  e.forRange(done, groups, [&](Value group) { body(group, e.getI64Type()); });
}

/// A scatter's bits are seeded and merged as the words of a `bit_or` are.
static SmallVector<Value> viewAsWords(Emitter &e, ValueRange states) {
  if (!hasBitSlots(states[0]))
    return states;
  auto bits = states[0].getDefiningOp<BufferOp>();
  Type word = getSignedType(e.getContext(), 32);
  return {e.create<BufferOp>(e.getType<StateType>(Kind::BitOr, word),
                             bits.getData(),
                             e.lshr(e.add(bits.getLength(), 63), 6), nullptr)};
}

static void lowerSeed(SeedOp op) {
  Emitter e(op.getLoc(), op);
  SmallVector<Value> sinks = viewAsWords(e, op.getSinks());
  forEachGroup(e, sinks, [&](Value group, Type shape) {
    for (Value sink : sinks) {
      auto state = cast<StateType>(sink.getType());
      Type type = Emitter::withElement(shape, getSlotType(state));
      Value seed = e.constant(type, getSeed(state));
      e.store(seed, getSlotAddress(e, sink, group));
    }
  });
}

static void lowerCombine(CombineOp op) {
  Emitter e(op.getLoc(), op);
  SmallVector<Value> parts = viewAsWords(e, op.getStates());
  SmallVector<Value> sinks = viewAsWords(e, op.getSinks());
  auto combine = [&](Value from, Value into, Type shape) {
    for (auto [part, sink] : llvm::zip_equal(parts, sinks)) {
      auto state = cast<StateType>(sink.getType());
      Type type = Emitter::withElement(shape, getSlotType(state));
      Value address = getSlotAddress(e, sink, into);
      Value lhs = e.load(type, address);
      Value rhs = e.load(type, getSlotAddress(e, part, from));
      e.store(mergeSlots(e, state, lhs, rhs), address);
    }
  };
  auto slotBySlot = [&] {
    SmallVector<Value> all(parts);
    llvm::append_range(all, sinks);
    forEachGroup(
        e, all, [&](Value group, Type shape) { combine(group, group, shape); });
  };
  auto throughMap = [&] {
    Value first = op.getStates()[0];
    e.forRange(
        0, first.getDefiningOp<BufferOp>().getLength(), [&](Value group) {
          Value target =
              e.resize(e.loadAt(e.getI32Type(), op.getMap(), group), 64, false);
          if (hasBitSlots(first))
            updateSlot(e, op.getSinks()[0], target, loadSlot(e, first, group));
          else
            combine(group, target, e.getI64Type());
        });
  };
  if (!op.getMap())
    return slotBySlot();
  Value map = e.create<LLVM::PtrToIntOp>(e.getI64Type(), op.getMap());
  e.when(e.equal(map, 0), slotBySlot, throughMap);
}

static LogicalResult lower(Operation *op, const TargetFeatures &target) {
  if (!op->getParentOfType<func::FuncOp>())
    return op->emitOpError("expected a function; run --fold-outline first");
  if (auto tile = dyn_cast<TileOp>(op))
    return lowerTile(tile, target);
  for (Value operand : op->getOperands())
    if (isa<StateType>(operand.getType()) && !operand.getDefiningOp<BufferOp>())
      return op->emitOpError("expected each state to be a buffer");
  if (auto seed = dyn_cast<SeedOp>(op))
    lowerSeed(seed);
  else
    lowerCombine(cast<CombineOp>(op));
  return success();
}

namespace {
struct ConvertFoldToVector
    : segfold::fold::impl::ConvertFoldToVectorBase<ConvertFoldToVector> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<TargetFeatures> features =
        readTarget(getOperation(), target, vectorBits);
    if (failed(features))
      return signalPassFailure();
    SmallVector<Operation *> ops;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!isa<TileOp, SeedOp, CombineOp>(op))
        return WalkResult::advance();
      ops.push_back(op);
      return WalkResult::skip();
    });
    for (Operation *op : ops) {
      if (failed(lower(op, *features)))
        return signalPassFailure();
      op->erase();
    }
    getOperation().walk<WalkOrder::PostOrder, ReverseIterator>(
        [](Operation *op) {
          if (!op->getNumRegions() && isOpTriviallyDead(op))
            op->erase();
        });
  }
};
} // namespace
