// Emits the loops over one bundle's selected rows in a strip.

#include "Conversion/Strip.h"

#include "Conversion/Loads.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

void fold::prefetchRow(Emitter &e, ArrayRef<BufferOp> lanes, Value row) {
  for (BufferOp lane : lanes)
    e.prefetch(getRowAddress(e, lane, row));
}

void Strip::forEachWord(Body body) const {
  e.forRange(begin, end, [&](Value word) {
    Value first = e.name("first_row", e.mul(e.name("word", word), kWordRows));
    for (BufferOp lane : upcoming) {
      Value next = getRowAddress(e, lane, e.add(first, kStripRows));
      int64_t stride = getStride(lane);
      for (int64_t line = 0; line < kWordRows * stride;
           line += std::max(stride, kCacheLineBytes))
        e.prefetch(e.at(next, e.getI8Type(), line));
    }
    body(first, e.name("selected", e.loadAt(e.getI64Type(), selection,
                                            e.sub(word, begin))));
  });
}

void Strip::forEachVector(int64_t width, Body body) const {
  Value firstRow = e.mul(begin, kWordRows);
  auto visit = [&](Value row) {
    Value byte =
        e.at(selection, e.getI8Type(), e.lshr(e.sub(row, firstRow), 3));
    Value selected = e.bitcast(e.load(e.getIntegerType(width), byte),
                               VectorType::get(width, e.getI1Type()));
    body(e.name("row", row), e.name("selected", selected));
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
