// Turns each scan into a loop over tiles of whole words.

#include "Emit/Bundle.h"
#include "Emit/Emitter.h"
#include "Transforms/Passes.h"

namespace segfold::fold {
#define GEN_PASS_DEF_CLIPEDGES
#include "Transforms/Passes.h.inc"
} // namespace segfold::fold

using namespace mlir;
using namespace segfold::fold;

static PassCounter numStagedLanes("fold-clip-edges", "lanes",
                                  "Lanes whose last word may be copied");

/// Returns `lane` as the tile at `word` should see it. If the lane ends inside
/// that word, this is a view of a copy of its rows up to `endRow`.
static Value stageLastWord(Emitter &e, BufferOp lane, Value word, Value endRow,
                           Value isStaged) {
  Type element = getMachineType(getElementType(lane.getType()));
  int64_t bytes = element.getIntOrFloatBitWidth() / 8;
  auto named = dyn_cast<NameLoc>(lane.getLoc());
  StringRef name = named ? named.getName() : StringRef("lane");
  Value copy = e.name(name + "_copy", e.allocate(element, kWordRows));
  Value row = e.mul(word, kWordRows);
  e.when(isStaged, [&] {
    e.create<LLVM::MemsetOp>(copy, e.get(e.getI8Type(), 0),
                             e.i64(kWordRows * bytes), /*isVolatile=*/false);
    e.create<LLVM::MemcpyOp>(copy, e.at(lane.getData(), element, row),
                             e.mul(e.sub(endRow, row), bytes),
                             /*isVolatile=*/false);
  });
  Value origin = e.at(copy, element, e.mul(row, -1));
  Value data =
      e.name(name + "_in_tile", e.select(isStaged, origin, lane.getData()));
  return e.name(name, e.create<BufferOp>(lane.getType(), data, lane.getLength(),
                                         nullptr));
}

static void clipEdges(ScanOp scan, RangeOp range, int64_t tileWords) {
  SmallVector<Value> operands;
  for (Operation &op : *scan.getBody())
    if (isa<UpdateOp, WriteOp>(op))
      llvm::append_range(operands, op.getOperands());
  SmallVector<BufferOp> lanes = getRowLanes(operands);
  llvm::erase_if(lanes, [](BufferOp lane) { return lane.getStride(); });
  numStagedLanes += lanes.size();

  Emitter e(scan.getLoc(), scan);
  Value lo = range.getLo(), hi = range.getHi();
  Value firstWord = e.name("first_word", e.lshr(lo, 6));
  Value endWord = e.name("end_word", e.lshr(e.add(hi, 63), 6));
  Value lead = e.name("lead", e.shl(e.i64(-1), e.bitAnd(lo, 63)));
  Value trail = e.name("trail", e.lshr(e.i64(-1), e.bitAnd(e.mul(hi, -1), 63)));
  Value wholeWords = endWord;
  for (BufferOp lane : lanes)
    wholeWords = e.min(wholeWords, e.lshr(lane.getLength(), 6));
  e.name("whole_words", wholeWords);

  Variable next(e, "next_word", e.select(e.below(lo, hi), firstWord, endWord));
  auto emitTile = [&] {
    Value word = e.name("tile_begin", next.get());
    Value isStaged = e.name("is_copied", e.equal(word, wholeWords));
    Value stop =
        e.select(isStaged, endWord, e.min(e.add(word, tileWords), wholeWords));
    e.name("tile_end", stop);
    for (BufferOp lane : lanes)
      lane.getResult().replaceUsesWithIf(
          stageLastWord(e, lane, word, hi, isStaged), [&](OpOperand &use) {
            return scan->isAncestor(use.getOwner()) && !isForeignUse(use);
          });
    Value tileLead = e.select(e.equal(word, firstWord), lead, -1);
    Value tileTrail = e.select(e.equal(stop, endWord), trail, -1);
    auto tile = e.create<TileOp>(word, stop, e.name("tile_lead", tileLead),
                                 e.name("tile_trail", tileTrail));
    tile.getBodyRegion().takeBody(scan.getBodyRegion());
    next.set(stop);
  };
  e.whileLoop([&] { return e.below(next.get(), endWord); }, emitTile);
  scan.erase();
}

namespace {
struct ClipEdges : segfold::fold::impl::ClipEdgesBase<ClipEdges> {
  using Base::Base;

  void runOnOperation() override {
    if (!tileRows || tileRows % kWordRows || tileRows > kMaxTileRows) {
      emitError(getOperation().getLoc(),
                "expected tiles of a multiple of 64 rows, up "
                "to 32768, got ")
          << tileRows.getValue();
      return signalPassFailure();
    }
    getOperation().walk([&](ScanOp scan) {
      if (auto range = scan.getOver().getDefiningOp<RangeOp>())
        return clipEdges(scan, range, tileRows / kWordRows);
      scan.emitOpError("expected a 'fold.range'; run --fold-outline first");
      signalPassFailure();
    });
  }
};
} // namespace
