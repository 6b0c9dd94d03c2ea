// Emits the functions that seed and merge sinks.

#include "Emit/SinkFunctions.h"

#include "Dialect/FoldOps.h"
#include "Dialect/FoldStates.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

SmallVector<Value> fold::viewRecords(Emitter &e, TypeRange states, Value data,
                                     Value groups) {
  if (states.size() == 1)
    return {e.create<BufferOp>(states[0], data, groups, nullptr)};
  int64_t stride = 0, offset = 0;
  for (Type state : states)
    stride += getSlotBytes(cast<StateType>(state));
  SmallVector<Value> sinks;
  for (Type state : states) {
    sinks.push_back(e.create<BufferOp>(state, e.at(data, e.getI8Type(), offset),
                                       groups, e.getI64IntegerAttr(stride)));
    offset += getSlotBytes(cast<StateType>(state));
  }
  return sinks;
}

/// Gives each few slots of a record a loop of their own: LLVM's time grows with
/// the square of a block's size.
static void forEachFew(size_t slots, function_ref<void(size_t, size_t)> emit) {
  constexpr size_t kFewSlots = 16;
  for (size_t first = 0; first < slots; first += kFewSlots)
    emit(first, std::min(kFewSlots, slots - first));
}

func::FuncOp fold::emitSeedFunction(Emitter &e, const Twine &name,
                                    TypeRange states) {
  SmallVector<Type> parameters = {e.getPointerType(), e.getI64Type()};
  return e.function(name, parameters, [&](ValueRange arguments) {
    Value groups = e.name("groups", arguments[1]);
    SmallVector<Value> sinks =
        viewRecords(e, states, e.name("sink", arguments[0]), groups);
    forEachFew(sinks.size(), [&](size_t first, size_t count) {
      e.create<SeedOp>(ValueRange(sinks).slice(first, count));
    });
  });
}

func::FuncOp fold::emitMergeFunction(Emitter &e, const Twine &name,
                                     TypeRange states) {
  Type pointer = e.getPointerType();
  SmallVector<Type> parameters = {pointer, pointer, pointer, e.getI64Type()};
  return e.function(name, parameters, [&](ValueRange arguments) {
    Value map = e.name("map", arguments[2]);
    Value groups = e.name("groups", arguments[3]);
    SmallVector<Value> into =
        viewRecords(e, states, e.name("into", arguments[0]), groups);
    SmallVector<Value> from =
        viewRecords(e, states, e.name("from", arguments[1]), groups);
    forEachFew(from.size(), [&](size_t first, size_t count) {
      e.create<CombineOp>(ValueRange(from).slice(first, count),
                          ValueRange(into).slice(first, count), map);
    });
  });
}
