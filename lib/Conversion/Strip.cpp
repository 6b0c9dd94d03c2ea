// Emits the loops over one bundle's selected rows in a strip.

#include "Conversion/Strip.h"

#include "Dialect/FoldTypes.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

static Type getLaneElement(BufferOp lane) {
  return getMachineType(getElementType(lane.getType()));
}

void fold::prefetchRow(Emitter &e, ArrayRef<BufferOp> lanes, Value row) {
  for (BufferOp lane : lanes)
    e.prefetch(e.at(lane.getData(), getLaneElement(lane), row));
}

void Strip::forEachWord(Body body) const {
  e.forRange(begin, end, [&](Value word) {
    Value first = e.mul(word, kWordRows);
    for (BufferOp lane : upcoming) {
      Type element = getLaneElement(lane);
      Value next = e.at(lane.getData(), element, e.add(first, kStripRows));
      int64_t bytes = kWordRows * element.getIntOrFloatBitWidth() / 8;
      for (int64_t line = 0; line < bytes; line += kCacheLineBytes)
        e.prefetch(e.at(next, e.getI8Type(), line));
    }
    body(first, e.loadAt(e.getI64Type(), selection, e.sub(word, begin)));
  });
}

void Strip::forEachVector(int64_t width, Body body) const {
  Value firstRow = e.mul(begin, kWordRows);
  auto visit = [&](Value row) {
    Value byte =
        e.at(selection, e.getI8Type(), e.lshr(e.sub(row, firstRow), 3));
    body(row, e.bitcast(e.load(e.getIntegerType(width), byte),
                        VectorType::get(width, e.getI1Type())));
  };
  if (upcoming.empty())
    return e.forRange(firstRow, e.mul(end, kWordRows), width, visit);
  forEachWord([&](Value first, Value) {
    e.forRange(first, e.add(first, kWordRows), width, visit);
  });
}

void Strip::forEachRow(Body prepare, Emitter::LoopBody body) const {
  forEachWord([&](Value first, Value bits) {
    prepare(first, bits);
    e.when(
        e.equal(bits, -1),
        [&] { e.forRange(first, e.add(first, kWordRows), body); },
        [&] { e.forEachBit(bits, [&](Value i) { body(e.add(first, i)); }); });
  });
}
