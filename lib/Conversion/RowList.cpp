// Lists a bundle's selected rows where they are few, and folds the list.

#include "Conversion/RowList.h"

#include "Conversion/SinkUpdates.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

constexpr int64_t kWaitingRows = 128;
/// The rows of a word that are listed whether it has them or not.
constexpr int64_t kBlindRows = 2;

RowList::RowList(Emitter &e, const Bundle &bundle, Value firstRow)
    : e(e), bundle(bundle), firstRow(firstRow),
      offsets(
          e.name("list", e.allocate(e.getI16Type(),
                                    kWaitingRows + kStripRows + kBlindRows))),
      count(e, "listed", e.i64(0)) {}

Value RowList::getRow(Value index) {
  return e.add(firstRow,
               e.resize(e.loadAt(e.getI16Type(), offsets, index), 64, false));
}

/// A loop over a word's few bits would mispredict its end, so the first ones
/// are listed without a branch. What follows overwrites those that do not
/// exist.
void RowList::addWord(Value offset, Value bits) {
  Variable next(e, "list_end", count.get());
  count.set(e.add(next.get(), e.popcount(bits)));
  auto addBit = [&](Value bit) {
    e.storeAt(e.resize(e.add(offset, bit), 16, false), offsets, next.get());
    next.set(e.add(next.get(), 1));
  };
  for (int64_t i = 0; i < kBlindRows; ++i) {
    addBit(e.create<LLVM::CountTrailingZerosOp>(bits.getType(), bits,
                                                /*is_zero_poison=*/false));
    bits = e.bitAnd(bits, e.sub(bits, 1));
  }
  e.forEachBit(bits, addBit);
}

void RowList::add(const Strip &strip) {
  Value earlier = count.get();
  strip.forEachWord(
      [&](Value row, Value bits) { addWord(e.sub(row, firstRow), bits); });
  e.when(e.bitNot(strip.isLast), [&] {
    e.forRange(earlier, count.get(), [&](Value index) {
      prefetchRow(e, getRowLanes(bundle.getColumns()), getRow(index));
    });
  });
}

void RowList::drain(const Strip &strip) {
  Value listed = count.get();
  e.when(e.bitOr(e.below(e.i64(kWaitingRows), listed), strip.isLast), [&] {
    whenSinksAreLarge(e, bundle, [&] {
      e.forRange(0, listed, [&](Value i) {
        prefetchSlots(e, bundle, evaluateSelected(e, bundle, getRow(i)));
      });
    });
    e.forRange(0, listed, [&](Value i) {
      updateSinks(e, bundle, evaluateSelected(e, bundle, getRow(i)));
    });
    count.set(e.i64(0));
  });
}
