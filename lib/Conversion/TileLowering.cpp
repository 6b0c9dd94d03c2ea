// Lowers a tile to loops over strips of words:
//
//   for each strip of the tile:
//     for each word of the strip:
//       evaluate, clip and count every filter; write the outputs
//     for each bundle of updates:
//       if few rows are selected: list them, then update the sinks
//       else: follow the bundle's strategy, and prefetch the next strip
//   flush the partial results
//
// A strip is short enough to stay in the first-level cache, so each column
// comes from memory once, however many bundles read it.

#include "Conversion/TileLowering.h"

#include "Conversion/Partials.h"
#include "Conversion/Slots.h"
#include "Conversion/WordEvaluator.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

constexpr int64_t kStripWords = 16;
constexpr int64_t kStripRows = kStripWords * kWordRows;
constexpr int64_t kCacheLineBytes = 64;
/// A larger sink misses the second-level cache often.
constexpr int64_t kCachedSinkBytes = 512 << 10;
/// A strip is sparse up to this many selected rows in a word, on average.
constexpr int64_t kSparseRows = 6;

namespace {
/// One filter's words for the current strip, and the count of their bits.
struct Selection {
  Value words;
  Variable count;
};

class TileLowering {
public:
  explicit TileLowering(TileOp tile)
      : e(tile.getLoc(), tile), tile(tile),
        bundles(getBundles(*tile.getBody())) {}

  void lower();

private:
  using WordBody = function_ref<void(Value firstRow, Value bits)>;

  void filterWord(Value word);
  void write(WriteOp op, WordEvaluator &evaluate, Value word, Value clip);
  void forEachWord(const Bundle &bundle, ArrayRef<BufferOp> upcoming,
                   WordBody body);
  void forEachRow(Value firstRow, Value bits, Emitter::LoopBody body);
  void updateSinks(const Bundle &bundle, Value row);
  void prefetchSlots(const Bundle &bundle, Value firstRow, Value bits);
  void foldCounts(const Bundle &bundle, Value count);
  void foldSparse(const Bundle &bundle);
  void foldDense(const Bundle &bundle, Partials *partials);
  void foldStrip(const Bundle &bundle, Partials *partials);
  SmallVector<BufferOp> getUpcoming(const Bundle &bundle, bool isDense);

  Emitter e;
  TileOp tile;
  SmallVector<Bundle> bundles;
  llvm::MapVector<Value, Selection> selections;
  /// The selected rows of a sparse strip.
  Value list;
  Value stripBegin, stripEnd;
  /// The lanes that an earlier bundle prefetches.
  DenseSet<Operation *> prefetched;
};
} // namespace

static bool hasPartials(const Bundle &bundle) {
  return bundle.strategy == Strategy::Registers ||
         bundle.strategy == Strategy::Table;
}

/// Whether the count of selected rows is all that a bundle needs.
static bool onlyCounts(const Bundle &bundle) {
  return bundle.getColumns().empty();
}

//===----------------------------------------------------------------------===//
// Filters and outputs
//===----------------------------------------------------------------------===//

void TileLowering::write(WriteOp op, WordEvaluator &evaluate, Value word,
                         Value clip) {
  Value data = op.getSink().getDefiningOp<BufferOp>().getData();
  Value input = op.getInput(), isWhole = e.equal(clip, -1);
  if (isa<MaskType>(input.getType())) {
    Value bits = evaluate(input), address = e.at(data, e.getI64Type(), word);
    // Another thread may be writing the rest of a cut word.
    auto modify = [&](LLVM::AtomicBinOp how, Value operand) {
      e.create<LLVM::AtomicRMWOp>(how, address, operand,
                                  LLVM::AtomicOrdering::monotonic);
    };
    auto writeCutWord = [&] {
      modify(LLVM::AtomicBinOp::_and, e.bitNot(clip));
      modify(LLVM::AtomicBinOp::_or, bits);
    };
    return e.when(isWhole, [&] { e.store(bits, address); }, writeCutWord);
  }

  Value firstRow = e.mul(word, kWordRows);
  auto writeRows = [&](Value offset, int64_t width) {
    Value row = e.add(firstRow, offset);
    e.store(RowEvaluator(e, row, width)(input),
            e.at(data, getMachineType(getElementType(input)), row));
  };
  auto writeEach = [&] {
    e.forEachBit(clip, [&](Value bit) { writeRows(bit, 1); });
  };
  auto writeVectors = [&] {
    e.forRange(0, kWordRows, 16, [&](Value offset) { writeRows(offset, 16); });
  };
  if (VectorCosts().isCheap(input))
    return e.when(isWhole, writeVectors, writeEach);
  writeEach();
}

void TileLowering::filterWord(Value word) {
  Value lead = e.select(e.equal(word, tile.getFirstWord()), tile.getLead(), -1);
  Value isLast = e.equal(word, e.sub(tile.getEndWord(), 1));
  Value clip = e.bitAnd(lead, e.select(isLast, tile.getTrail(), -1));
  WordEvaluator evaluate(e, word, clip);
  for (auto &[filter, selection] : selections) {
    Value bits = evaluate(filter), count = e.popcount(bits);
    e.storeAt(bits, selection.words, e.sub(word, stripBegin));
    selection.count.set(e.add(selection.count.get(), count));
  }
  for (WriteOp op : tile.getOps<WriteOp>())
    write(op, evaluate, word, clip);
}

//===----------------------------------------------------------------------===//
// Updates
//===----------------------------------------------------------------------===//

/// Returns the lanes whose next strip a bundle prefetches: while it computes,
/// memory would otherwise be idle. A sparse strip touches few of its values.
SmallVector<BufferOp> TileLowering::getUpcoming(const Bundle &bundle,
                                                bool isDense) {
  SmallVector<Value> columns;
  if (isDense)
    columns = bundle.getColumns();
  if (bundle.where)
    columns.push_back(bundle.where);
  SmallVector<BufferOp> lanes = getRowLanes(columns);
  llvm::erase_if(lanes, [&](BufferOp op) { return prefetched.contains(op); });
  return lanes;
}

void TileLowering::forEachWord(const Bundle &bundle,
                               ArrayRef<BufferOp> upcoming, WordBody body) {
  Value words = selections.find(bundle.where)->second.words;
  e.forRange(stripBegin, stripEnd, [&](Value word) {
    Value firstRow = e.mul(word, kWordRows);
    for (BufferOp lane : upcoming) {
      Type element = getMachineType(getElementType(lane.getType()));
      Value next = e.at(lane.getData(), element, e.add(firstRow, kStripRows));
      int64_t bytes = kWordRows * element.getIntOrFloatBitWidth() / 8;
      for (int64_t line = 0; line < bytes; line += kCacheLineBytes)
        e.prefetch(e.at(next, e.getI8Type(), line));
    }
    body(firstRow, e.loadAt(e.getI64Type(), words, e.sub(word, stripBegin)));
  });
}

void TileLowering::forEachRow(Value firstRow, Value bits,
                              Emitter::LoopBody body) {
  e.when(
      e.equal(bits, -1),
      [&] { e.forRange(firstRow, e.add(firstRow, kWordRows), body); },
      [&] { e.forEachBit(bits, [&](Value i) { body(e.add(firstRow, i)); }); });
}

void TileLowering::updateSinks(const Bundle &bundle, Value row) {
  RowEvaluator evaluate(e, row);
  Value group = evaluate.getGroup(bundle.by);
  // Sinks whose K is a run-time number need not agree on it.
  llvm::MapVector<Value, SmallVector<std::pair<UpdateOp, Value>>> byLength;
  Value constant = e.i64(static_cast<int64_t>(bundle.groups.value_or(0)));
  for (UpdateOp update : bundle.updates) {
    Value length = update.getSink().getDefiningOp<BufferOp>().getLength();
    auto values = llvm::map_to_vector(update.getValues(), std::ref(evaluate));
    byLength[bundle.groups ? constant : length].emplace_back(
        update, encodeRow(e, update.getSink().getType(), values));
  }
  for (auto &[length, slots] : byLength)
    e.when(e.below(group, length), [&] {
      for (auto [update, slot] : slots)
        updateSlot(e, update.getSink().getType(),
                   getSlotAddress(e, update.getSink(), group), slot);
    });
}

/// An update of a wide record takes so many instructions that the CPU sees only
/// a few rows ahead. A short loop first asks for all of a word's records.
void TileLowering::prefetchSlots(const Bundle &bundle, Value firstRow,
                                 Value bits) {
  auto sink = UpdateOp(bundle.updates[0]).getSink().getDefiningOp<BufferOp>();
  auto stride = static_cast<int64_t>(sink.getStride().value_or(0));
  if (!stride || bundle.groups)
    return;
  Value records = sink.getData();
  if (auto field = records.getDefiningOp<LLVM::GEPOp>())
    records = field.getBase();
  e.when(e.below(e.i64(kCachedSinkBytes / stride), sink.getLength()), [&] {
    e.forEachBit(bits, [&](Value bit) {
      Value group = RowEvaluator(e, e.add(firstRow, bit)).getGroup(bundle.by);
      Value record = e.at(records, e.getI8Type(), e.mul(group, stride));
      e.prefetch(record);
      e.prefetch(e.at(record, e.getI8Type(), stride - 1));
    });
  });
}

void TileLowering::foldCounts(const Bundle &bundle, Value count) {
  for (UpdateOp update : bundle.updates)
    updateSlot(e, update.getSink().getType(),
               getSlotAddress(e, update.getSink(), e.i64(0)), count);
}

/// Walking the bits mispredicts often. Kept apart from that, the loop that
/// loads the values can have many cache misses under way at once.
void TileLowering::foldSparse(const Bundle &bundle) {
  SmallVector<BufferOp> lanes = getRowLanes(bundle.getColumns());
  Variable listed(e, e.i64(0));
  forEachWord(bundle, getUpcoming(bundle, false), [&](Value first, Value bits) {
    e.forEachBit(bits, [&](Value bit) {
      e.storeAt(e.add(first, bit), list, listed.get());
      listed.set(e.add(listed.get(), 1));
    });
  });
  e.forRange(0, listed.get(), [&](Value index) {
    updateSinks(bundle, e.loadAt(e.getI64Type(), list, index));
  });
}

void TileLowering::foldDense(const Bundle &bundle, Partials *partials) {
  forEachWord(bundle, getUpcoming(bundle, true), [&](Value first, Value bits) {
    prefetchSlots(bundle, first, bits);
    if (bundle.strategy != Strategy::Registers)
      return forEachRow(first, bits, [&](Value row) {
        partials ? partials->addRow(row) : updateSinks(bundle, row);
      });
    Variable rest(e, bits);
    e.forRange(first, e.add(first, kWordRows), kVectorRows, [&](Value row) {
      partials->addVector(
          row, e.bitcast(e.resize(rest.get(), kVectorRows, false),
                         VectorType::get(kVectorRows, e.getI1Type())));
      rest.set(e.lshr(rest.get(), kVectorRows));
    });
  });
}

void TileLowering::foldStrip(const Bundle &bundle, Partials *partials) {
  Value count = selections.find(bundle.where)->second.count.get();
  if (onlyCounts(bundle))
    return foldCounts(bundle, count);
  if (bundle.strategy == Strategy::Sparse)
    return foldSparse(bundle);
  Value isDense =
      e.below(e.mul(e.sub(stripEnd, stripBegin), kSparseRows), count);
  if (partials)
    isDense = e.bitAnd(isDense, partials->isWorthwhile());
  e.when(
      isDense, [&] { foldDense(bundle, partials); },
      [&] { foldSparse(bundle); });
  prefetched.insert_range(getUpcoming(bundle, true));
}

void TileLowering::lower() {
  Value firstWord = tile.getFirstWord(), endWord = tile.getEndWord();
  Value rows = e.mul(e.sub(endWord, firstWord), kWordRows);
  list = e.allocate(e.getI64Type(), kStripRows);
  SmallVector<std::unique_ptr<Partials>> partials;
  for (const Bundle &bundle : bundles) {
    if (!selections.contains(bundle.where))
      selections.insert(
          {bundle.where,
           {e.allocate(e.getI64Type(), kStripWords), Variable(e, e.i64(0))}});
    partials.push_back(hasPartials(bundle) && !onlyCounts(bundle)
                           ? std::make_unique<Partials>(e, bundle, rows)
                           : nullptr);
  }

  e.forRange(firstWord, endWord, kStripWords, [&](Value strip) {
    stripBegin = strip;
    stripEnd = e.min(e.add(strip, kStripWords), endWord);
    for (auto &[filter, selection] : selections)
      selection.count.set(e.i64(0));
    e.forRange(stripBegin, stripEnd, [&](Value word) { filterWord(word); });
    for (auto [bundle, partial] : llvm::zip_equal(bundles, partials))
      foldStrip(bundle, partial.get());
  });

  for (auto &partial : partials)
    if (partial)
      partial->flush();
}

/// Many CPUs lower their clock after any 512-bit instruction, which only pays
/// where vectors do the folding too.
static void preferNarrowVectors(func::FuncOp function) {
  Builder b(function);
  function->setAttr(
      "passthrough",
      b.getArrayAttr({b.getStrArrayAttr({"prefer-vector-width", "256"}),
                      b.getStrArrayAttr({"min-legal-vector-width", "256"})}));
}

LogicalResult fold::lowerTile(TileOp tile) {
  if (failed(verifyEvaluable(tile)))
    return failure();
  for (Bundle &bundle : getBundles(*tile.getBody())) {
    if (!bundle.strategy)
      return bundle.updates[0].emitOpError(
          "expected a strategy; run --fold-choose-strategy first");
    if (!PartialLayout::canServe(*bundle.strategy, bundle))
      return bundle.updates[0].emitOpError("cannot use the strategy '")
             << stringifyStrategy(*bundle.strategy) << "'";
  }
  TileLowering(tile).lower();
  if (llvm::none_of(tile.getOps<UpdateOp>(), [](UpdateOp update) {
        return update.getStrategy() == Strategy::Registers;
      }))
    preferNarrowVectors(tile->getParentOfType<func::FuncOp>());
  return success();
}
