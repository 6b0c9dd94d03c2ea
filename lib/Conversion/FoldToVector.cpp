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

static void lowerSeed(SeedOp op) {
  Emitter e(op.getLoc(), op);
  forEachGroup(e, op.getSinks(), [&](Value group, Type shape) {
    for (Value sink : op.getSinks()) {
      auto state = cast<StateType>(sink.getType());
      Type type = Emitter::withElement(shape, getSlotType(state));
      Value seed = e.constant(type, getSeed(state));
      e.store(seed, getSlotAddress(e, sink, group));
    }
  });
}

static void lowerCombine(CombineOp op) {
  Emitter e(op.getLoc(), op);
  auto combine = [&](Value from, Value into, Type shape) {
    for (auto [part, sink] : llvm::zip_equal(op.getStates(), op.getSinks())) {
      auto state = cast<StateType>(sink.getType());
      Type type = Emitter::withElement(shape, getSlotType(state));
      Value address = getSlotAddress(e, sink, into);
      Value lhs = e.load(type, address);
      Value rhs = e.load(type, getSlotAddress(e, part, from));
      e.store(mergeSlots(e, state, lhs, rhs), address);
    }
  };
  auto slotBySlot = [&] {
    SmallVector<Value> all(op.getStates());
    llvm::append_range(all, op.getSinks());
    forEachGroup(
        e, all, [&](Value group, Type shape) { combine(group, group, shape); });
  };
  auto throughMap = [&] {
    Value groups = op.getStates()[0].getDefiningOp<BufferOp>().getLength();
    e.forRange(0, groups, [&](Value group) {
      Value target = e.loadAt(e.getI32Type(), op.getMap(), group);
      combine(group, e.resize(target, 64, false), e.getI64Type());
    });
  };
  if (!op.getMap())
    return slotBySlot();
  Value map = e.create<LLVM::PtrToIntOp>(e.getI64Type(), op.getMap());
  e.when(e.equal(map, 0), slotBySlot, throughMap);
}

static LogicalResult lower(Operation *op, unsigned vectorBits) {
  if (!op->getParentOfType<func::FuncOp>())
    return op->emitOpError("expected a function; run --fold-outline first");
  if (auto tile = dyn_cast<TileOp>(op))
    return lowerTile(tile, vectorBits);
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
    SmallVector<Operation *> ops;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!isa<TileOp, SeedOp, CombineOp>(op))
        return WalkResult::advance();
      ops.push_back(op);
      return WalkResult::skip();
    });
    for (Operation *op : ops) {
      if (failed(lower(op, vectorBits)))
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
