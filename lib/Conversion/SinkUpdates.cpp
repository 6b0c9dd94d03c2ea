// Emits one row's updates of a bundle's sinks.

#include "Conversion/SinkUpdates.h"

#include "Conversion/Slots.h"
#include "Conversion/Strip.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// A larger sink misses the second-level cache often.
constexpr int64_t kCachedSinkBytes = 512 << 10;

RowEvaluator fold::evaluateSelected(Emitter &e, const Bundle &bundle,
                                    Value row) {
  RowEvaluator evaluate(e, row);
  evaluate.assumePassed(bundle.getForeignKeyTests());
  return evaluate;
}

static Value getLength(UpdateOp update) {
  return update.getSink().getDefiningOp<BufferOp>().getLength();
}

Value fold::getSharedGroups(Emitter &e, const Bundle &bundle) {
  if (bundle.groups)
    return e.i64(static_cast<int64_t>(*bundle.groups));
  return llvm::all_equal(llvm::map_range(bundle.updates, getLength))
             ? getLength(bundle.updates[0])
             : nullptr;
}

void fold::updateSinks(Emitter &e, const Bundle &bundle, RowEvaluator evaluate,
                       bool isInside) {
  Value group = evaluate.getGroup(bundle.by),
        shared = getSharedGroups(e, bundle);
  using Condition = std::pair</*length=*/Value, /*guard=*/Value>;
  llvm::MapVector<Condition, SmallVector<std::pair<UpdateOp, Value>>> alike;
  for (UpdateOp update : bundle.updates) {
    Value guard = bundle.getGuard(update);
    auto values = llvm::map_to_vector(update.getValues(), std::ref(evaluate));
    alike[{shared ? shared : getLength(update),
           guard ? evaluate(guard) : guard}]
        .emplace_back(update, encodeRow(e, update.getSink().getType(), values));
  }
  for (auto &[condition, slots] : alike) {
    auto [length, isKept] = condition;
    if (!isInside)
      isKept = isKept ? e.bitAnd(e.below(group, length), isKept)
                      : e.below(group, length);
    auto updateAll = [&](Value onlyIf) {
      for (auto [update, slot] : slots)
        updateSlot(e, update.getSink(), group, slot, onlyIf);
    };
    if (!isKept || bundle.gathersGroups())
      updateAll(isKept);
    else
      e.when(isKept, [&] { updateAll(nullptr); });
  }
}

void fold::whenSinksAreLarge(Emitter &e, const Bundle &bundle,
                             Emitter::Body body) {
  uint64_t bits = 0;
  for (UpdateOp update : bundle.updates)
    bits += hasBitSlots(update.getSink())
                ? 1
                : 8 * getSlotBytes(update.getSink().getType());
  uint64_t cached = 8 * kCachedSinkBytes / bits;
  if (!bundle.by || bundle.groups.value_or(UINT64_MAX) <= cached)
    return;
  auto sink = UpdateOp(bundle.updates[0]).getSink().getDefiningOp<BufferOp>();
  e.when(e.below(e.i64(static_cast<int64_t>(cached)), sink.getLength()), body);
}

void fold::prefetchSlots(Emitter &e, const Bundle &bundle,
                         RowEvaluator evaluate) {
  Value group = evaluate.getGroup(bundle.by);
  SetVector<Value> done;
  for (UpdateOp update : bundle.updates) {
    auto sink = update.getSink().getDefiningOp<BufferOp>();
    auto stride = static_cast<int64_t>(sink.getStride().value_or(0));
    if (!stride) {
      e.prefetch(getSlotAddress(e, sink, group));
      continue;
    }
    Value records = sink.getData();
    if (auto field = records.getDefiningOp<LLVM::GEPOp>())
      records = field.getBase();
    if (!done.insert(records))
      continue;
    Value record = e.at(records, e.getI8Type(), e.mul(group, stride));
    e.prefetch(record);
    if (kCacheLineBytes % stride)
      e.prefetch(e.at(record, e.getI8Type(), stride - 1));
  }
}
