// Lowers a tile to loops over strips of words:
//
//   for each strip of the tile:
//     for each word of the strip:
//       evaluate, clip and count every filter; write the outputs
//     for each bundle of updates:
//       if few rows are selected: list them, to update the sinks later
//       else: follow the bundle's strategy, and prefetch the next strip
//   flush the partial results
//
// A strip is short enough to stay in the first-level cache, so each column
// comes from memory once, however many bundles read it.

#include "Conversion/TileLowering.h"

#include "Conversion/CompressedRows.h"
#include "Conversion/RowList.h"
#include "Conversion/Runs.h"
#include "Conversion/SinkUpdates.h"
#include "Conversion/Slots.h"
#include "Conversion/WordEvaluator.h"
#include "Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// A strip is sparse up to this many selected rows in a word, on average.
constexpr int64_t kSparseRows = 6;

static PassCounter numBundles("convert-fold-to-vector", "bundles",
                              "Sets of updates that share their loops");
static PassCounter numCompressed("convert-fold-to-vector", "compressed",
                                 "Bundles that compress their rows");

namespace {
/// One filter's words for the current strip, and the count of their bits.
struct Selection {
  Value words;
  Variable count;
  SmallVector<CompareOp> foreignKeyTests;
};

/// What a bundle keeps from strip to strip.
struct Folder {
  const Bundle &bundle;
  RowList list;
  std::unique_ptr<Partials> partials;
};

class TileLowering {
public:
  TileLowering(TileOp tile, const TargetFeatures &target)
      : e(tile.getLoc(), tile), tile(tile),
        bundles(getBundles(*tile.getBody())), compressed(e) {
    e.target = target;
  }

  void lower();

private:
  void clipStrip();
  void filterWord(Value word);
  void write(WriteOp op, WordEvaluator &evaluate, Value word, Value clip);
  Strip getStrip(const Bundle &bundle, bool isDense);
  bool compresses(const Bundle &bundle) const;
  void walk(const Bundle &bundle, const Strip &strip, Partials *table);
  void foldDense(const Bundle &bundle, Partials *partials);
  void foldStrip(Folder &folder);

  Emitter e;
  TileOp tile;
  SmallVector<Bundle> bundles;
  /// See `getSelectionKey`.
  llvm::MapVector<std::pair<Value, Value>, Selection> selections;
  CompressedRows compressed;
  Value stripBegin, stripEnd, isLastStrip;
  /// For each word of the strip, its rows that lie in the extent.
  Value clips;
  /// The lanes that an earlier bundle prefetches.
  DenseSet<Operation *> prefetched;
};
} // namespace

static bool hasPartials(const Bundle &bundle) {
  return bundle.strategy == Strategy::Registers ||
         bundle.strategy == Strategy::Table;
}

/// Bundles share a selection if they have one filter, and test no foreign keys
/// or those of one address.
static std::pair<Value, Value> getSelectionKey(const Bundle &bundle) {
  return {bundle.where,
          bundle.getForeignKeyTests().empty() ? nullptr : bundle.by};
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

/// Only a tile's last strip has a trail, so nothing needs to undo that.
void TileLowering::clipStrip() {
  Value isFirst = e.equal(stripBegin, tile.getFirstWord());
  e.store(e.select(isFirst, tile.getLead(), -1), clips);
  e.when(isLastStrip, [&] {
    Value last =
        e.at(clips, e.getI64Type(), e.sub(e.sub(stripEnd, stripBegin), 1));
    e.store(e.bitAnd(e.load(e.getI64Type(), last), tile.getTrail()), last);
  });
}

void TileLowering::filterWord(Value word) {
  Value clip =
      e.name("clip", e.loadAt(e.getI64Type(), clips, e.sub(word, stripBegin)));
  WordEvaluator evaluate(e, word, clip,
                         /*readsStates=*/!tile.getOps<DecodeOp>().empty());
  for (auto &[key, selection] : selections) {
    Value bits = evaluate(key.first);
    for (CompareOp test : selection.foreignKeyTests)
      bits = e.bitAnd(bits, evaluate(test));
    Value count = e.popcount(e.name("selected", bits));
    e.storeAt(bits, selection.words, e.sub(word, stripBegin));
    selection.count.set(e.add(selection.count.get(), count));
  }
  for (WriteOp op : tile.getOps<WriteOp>())
    write(op, evaluate, word, clip);
}

//===----------------------------------------------------------------------===//
// Updates
//===----------------------------------------------------------------------===//

/// A sparse strip touches few of its values, so only its filter is prefetched.
Strip TileLowering::getStrip(const Bundle &bundle, bool isDense) {
  SmallVector<Value> columns;
  if (isDense)
    columns = bundle.getColumns();
  if (bundle.where)
    columns.push_back(bundle.where);
  llvm::append_range(columns, bundle.getForeignKeyTests());
  SmallVector<BufferOp> lanes = getRowLanes(columns);
  // Lanes of one stride are most likely fields of the same records.
  DenseSet<uint64_t> strides;
  llvm::erase_if(lanes, [&](BufferOp lane) {
    return (lane.getStride() && !strides.insert(*lane.getStride()).second) ||
           prefetched.contains(lane);
  });
  Value words = selections.find(getSelectionKey(bundle))->second.words;
  return {e, stripBegin, stripEnd, isLastStrip, words, lanes};
}

/// With no filter nothing is left out, so that needs no special instruction.
bool TileLowering::compresses(const Bundle &bundle) const {
  return (e.target.hasCompress || !bundle.where) && !bundle.keepsOrder() &&
         bundle.strategy != Strategy::Registers &&
         CompressedRows::canServe(bundle);
}

void TileLowering::walk(const Bundle &bundle, const Strip &strip,
                        Partials *table) {
  auto prefetch = [&](Value first, Value bits) {
    whenSinksAreLarge(e, bundle, [&] {
      e.forEachBit(bits, [&](Value bit) {
        prefetchSlots(e, bundle,
                      evaluateSelected(e, bundle, e.add(first, bit)));
      });
    });
  };
  strip.forEachRow(prefetch, [&](Value row) {
    RowEvaluator evaluate = evaluateSelected(e, bundle, row);
    if (!table)
      return updateSinks(e, bundle, evaluate);
    Value group = evaluate.getGroup(bundle.by);
    auto groups = static_cast<int64_t>(bundle.groups.value_or(1));
    auto add = [&](Value place) {
      table->addRow(table->encode(evaluate), place);
    };
    if (bundle.gathersGroups())
      add(e.binary<arith::MinUIOp>(group, groups));
    else
      e.when(e.below(group, groups), [&] { add(group); });
  });
}

void TileLowering::foldDense(const Bundle &bundle, Partials *partials) {
  Strip strip = getStrip(bundle, /*isDense=*/true);
  if (bundle.strategy == Strategy::Registers)
    strip.forEachVector(
        partials->getVectorRows(),
        [&](Value row, Value selected) { partials->addVector(row, selected); });
  else if (compresses(bundle))
    compressed.fold(bundle, strip, partials);
  else if (bundle.keepsOrder() && !bundle.by && bundle.isCheap())
    countRuns(bundle, strip);
  else
    walk(bundle, strip, partials);
}

void TileLowering::foldStrip(Folder &folder) {
  const Bundle &bundle = folder.bundle;
  Value count = selections.find(getSelectionKey(bundle))->second.count.get();
  if (onlyCounts(bundle)) {
    for (UpdateOp update : bundle.updates)
      updateSlot(e, update.getSink(), e.i64(0), count);
    return;
  }
  // A listed row would wait while later ones were folded.
  if (bundle.keepsOrder() && bundle.strategy != Strategy::Sparse)
    return foldDense(bundle, /*partials=*/nullptr);
  Strip sparse = getStrip(bundle, /*isDense=*/false);
  auto list = [&] { folder.list.add(sparse); };
  if (bundle.strategy == Strategy::Sparse) {
    list();
  } else {
    Value words = e.sub(stripEnd, stripBegin);
    // With no filter, only a strip that the extent cuts lacks any row.
    Value isDense = !bundle.where && compresses(bundle)
                        ? e.equal(e.mul(words, kWordRows), count)
                        : e.below(e.mul(words, kSparseRows), count);
    if (folder.partials)
      isDense = e.bitAnd(isDense, folder.partials->isWorthwhile());
    e.when(
        e.name("is_dense", isDense),
        [&] { foldDense(bundle, folder.partials.get()); }, list);
    prefetched.insert_range(getStrip(bundle, /*isDense=*/true).upcoming);
  }
  folder.list.drain(sparse);
}

/// Vectors that lower the CPU's clock only pay where they fold or compress too.
static void preferNarrowVectors(func::FuncOp function, unsigned vectorBits) {
  Builder b(function);
  std::string half = std::to_string(vectorBits / 2);
  function->setAttr(
      "passthrough",
      b.getArrayAttr({b.getStrArrayAttr({"prefer-vector-width", half}),
                      b.getStrArrayAttr({"min-legal-vector-width", half})}));
}

void TileLowering::lower() {
  Value firstWord = tile.getFirstWord(), endWord = tile.getEndWord();
  Value rows = e.mul(e.sub(endWord, firstWord), kWordRows);
  clips = e.name("clips", e.allocate(e.getI64Type(), kStripWords));
  e.store(e.get(VectorType::get(kStripWords, e.getI64Type()), -1), clips);
  std::vector<Folder> folders;
  for (const Bundle &bundle : bundles) {
    if (auto key = getSelectionKey(bundle); !selections.contains(key))
      selections.insert(
          {key,
           {e.name("selection", e.allocate(e.getI64Type(), kStripWords)),
            Variable(e, "num_selected", e.i64(0)),
            bundle.getForeignKeyTests()}});
    ++numBundles;
    numCompressed += compresses(bundle) && bundle.strategy != Strategy::Sparse;
    folders.push_back({bundle, RowList(e, bundle, e.mul(firstWord, kWordRows)),
                       hasPartials(bundle) && !onlyCounts(bundle)
                           ? std::make_unique<Partials>(e, bundle, rows)
                           : nullptr});
  }

  e.forRange(firstWord, endWord, kStripWords, [&](Value strip) {
    stripBegin = e.name("strip_begin", strip);
    stripEnd = e.name("strip_end", e.min(e.add(strip, kStripWords), endWord));
    isLastStrip = e.name("is_last_strip", e.equal(stripEnd, endWord));
    for (Selection &selection : llvm::make_second_range(selections))
      selection.count.set(e.i64(0));
    clipStrip();
    e.forRange(stripBegin, stripEnd,
               [&](Value word) { filterWord(e.name("word", word)); });
    for (Folder &folder : folders)
      foldStrip(folder);
  });

  for (Folder &folder : folders)
    if (folder.partials)
      folder.partials->flush();
  if (e.target.throttles && llvm::none_of(bundles, [&](const Bundle &bundle) {
        return bundle.strategy == Strategy::Registers ||
               (bundle.where && compresses(bundle));
      }))
    preferNarrowVectors(tile->getParentOfType<func::FuncOp>(),
                        e.target.vectorBits);
}

LogicalResult fold::lowerTile(TileOp tile, const TargetFeatures &target) {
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
  TileLowering(tile, target).lower();
  return success();
}
