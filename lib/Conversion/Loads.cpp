// Emits the loads of a lane or a mask, at one row or at a vector of rows.

#include "Conversion/Loads.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// Up to so many values in a record, loading all and picking from them is
/// faster than a load for each row.
constexpr int64_t kMaxInterleaved = 8;

static Type getStoredType(BufferOp buffer) {
  return getMachineType(getElementType(buffer.getType()));
}

static int64_t getStoredBytes(BufferOp lane) {
  return getStoredType(lane).getIntOrFloatBitWidth() / 8;
}

int64_t fold::getStride(BufferOp lane) {
  return static_cast<int64_t>(lane.getStride().value_or(getStoredBytes(lane)));
}

/// `data` stands for the lane's own, and `rows` may be a vector.
static Value locateRows(Emitter &e, BufferOp lane, Value data, Value rows) {
  return lane.getStride()
             ? e.at(data, e.getI8Type(), e.mul(rows, getStride(lane)))
             : e.at(data, getStoredType(lane), rows);
}

Value fold::getRowAddress(Emitter &e, BufferOp lane, Value row) {
  return locateRows(e, lane, lane.getData(), row);
}

static Value loadOne(Emitter &e, BufferOp buffer, Value data, Value row) {
  Type element = getStoredType(buffer);
  if (!element.isInteger(1))
    return e.load(element, locateRows(e, buffer, data, row));
  Value word = e.loadAt(e.getI64Type(), data, e.lshr(row, 6));
  return e.resize(e.lshr(word, e.bitAnd(row, 63)), 1, false);
}

static Value buildVector(Emitter &e, VectorType type,
                         function_ref<Value(int64_t)> get) {
  Value vector = e.get(type, 0);
  for (int64_t i = 0; i < type.getNumElements(); ++i)
    vector = e.create<vector::InsertOp>(get(i), vector, i);
  return vector;
}

//===----------------------------------------------------------------------===//
// Consecutive rows
//===----------------------------------------------------------------------===//

/// Returns every `step`th value from `first` on, and reads nothing past the
/// last of them. Each half has its own loads, so a shuffle has two sources.
static Value deinterleave(Emitter &e, Type element, Value first, int64_t step,
                          int64_t count) {
  int64_t inRegister = e.target.vectorBits / element.getIntOrFloatBitWidth();
  int64_t span = (count - 1) * step + 1;
  if (auto half = static_cast<int64_t>(llvm::bit_floor<uint64_t>(span));
      half <= inRegister || count == 2) {
    auto type = VectorType::get(half, element);
    Value low = e.load(type, first);
    Value high = e.load(type, e.at(first, element, span - half));
    auto picks = llvm::map_to_vector(llvm::seq(count), [&](int64_t i) {
      return i * step < half ? i * step : i * step - span + 2 * half;
    });
    return e.create<vector::ShuffleOp>(low, high, picks);
  }
  Value low = deinterleave(e, element, first, step, count / 2);
  Value high = deinterleave(e, element, e.at(first, element, count / 2 * step),
                            step, count / 2);
  return e.create<vector::ShuffleOp>(low, high,
                                     llvm::to_vector(llvm::seq(count)));
}

/// Records can be too large for `--fold-clip-edges` to copy the last word of
/// them, so the vector in which they end is loaded by a loop.
static Value loadFields(Emitter &e, BufferOp lane, Value row, VectorType type) {
  Type element = type.getElementType();
  int64_t width = type.getNumElements(), stride = getStride(lane),
          bytes = getStoredBytes(lane);
  auto loadAll = [&] {
    Value first = getRowAddress(e, lane, row);
    if (stride % bytes == 0 && stride / bytes <= kMaxInterleaved && bytes <= 8)
      return deinterleave(e, element, first, stride / bytes, width);
    return buildVector(e, type, [&](int64_t i) {
      return e.load(element, e.at(first, e.getI8Type(), i * stride));
    });
  };
  auto loadLast = [&] {
    Value copy = e.name("last_rows", e.allocate(element, width));
    e.store(e.get(type, 0), copy);
    e.forRange(row, lane.getLength(), [&](Value each) {
      Value value = loadOne(e, lane, lane.getData(), each);
      e.storeAt(value, copy, e.sub(each, row));
    });
    return e.load(type, copy);
  };
  return e.lazySelect(e.below(lane.getLength(), e.add(row, width)), type,
                      loadLast, loadAll);
}

Value fold::loadRows(Emitter &e, BufferOp buffer, Value row, int64_t width) {
  if (width == 1)
    return loadOne(e, buffer, buffer.getData(), row);
  auto type = VectorType::get(width, getStoredType(buffer));
  if (buffer.getStride())
    return loadFields(e, buffer, row, type);
  if (!type.getElementType().isInteger(1))
    return e.load(type, getRowAddress(e, buffer, row));
  Value bits = e.load(e.getIntegerType(width),
                      e.at(buffer.getData(), e.getI8Type(), e.lshr(row, 3)));
  return e.bitcast(bits, type);
}

//===----------------------------------------------------------------------===//
// Gathers
//===----------------------------------------------------------------------===//

/// Returns the source's address, or if it is empty that of some other row 0.
static Value getLoadableData(Emitter &e, BufferOp source) {
  Type element = getStoredType(source);
  Value spare = e.allocate(element.isInteger(1) ? e.getI64Type() : element, 1);
  OpBuilder::InsertionGuard guard(e);
  e.setInsertionPointAfter(source);
  return e.select(e.equal(source.getLength(), 0), spare, source.getData());
}

Value fold::gatherRows(Emitter &e, BufferOp source, Value indices) {
  Type element = getStoredType(source);
  auto shape = dyn_cast<VectorType>(indices.getType());
  unsigned bits = getElementTypeOrSelf(indices).getIntOrFloatBitWidth();
  Value length =
      e.splat(indices.getType(), e.resize(source.getLength(), bits, false));
  Value inside = e.below(indices, length);
  indices = e.resize(indices, 64, false);
  if (unsigned width = element.getIntOrFloatBitWidth();
      shape && e.target.hasGather && (width == 32 || width == 64))
    return e.gather(element, locateRows(e, source, source.getData(), indices),
                    inside);

  Value data = getLoadableData(e, source), rows = e.select(inside, indices, 0);
  if (!shape)
    return e.select(inside, loadOne(e, source, data, rows), 0);
  Value values = buildVector(e, shape.clone(element), [&](int64_t i) {
    return loadOne(e, source, data, e.create<vector::ExtractOp>(rows, i));
  });
  return e.select(inside, values, 0);
}
