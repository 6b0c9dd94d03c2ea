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

void fold::updateSinks(Emitter &e, const Bundle &bundle,
                       RowEvaluator evaluate) {
  Value group = evaluate.getGroup(bundle.by);
  // Sinks whose K is a run-time number need not agree on it.
  using Condition = std::pair</*length=*/Value, /*guard=*/Value>;
  llvm::MapVector<Condition, SmallVector<std::pair<UpdateOp, Value>>> alike;
  Value constant = e.i64(static_cast<int64_t>(bundle.groups.value_or(0)));
  for (UpdateOp update : bundle.updates) {
    Value length = update.getSink().getDefiningOp<BufferOp>().getLength();
    Value guard = bundle.getGuard(update);
    auto values = llvm::map_to_vector(update.getValues(), std::ref(evaluate));
    alike[{bundle.groups ? constant : length, guard ? evaluate(guard) : guard}]
        .emplace_back(update, encodeRow(e, update.getSink().getType(), values));
  }
  for (auto &[condition, slots] : alike) {
    auto [length, guard] = condition;
    Value inside = e.below(group, length);
    e.when(guard ? e.bitAnd(inside, guard) : inside, [&] {
      for (auto [update, slot] : slots)
        updateSlot(e, update.getSink().getType(),
                   getSlotAddress(e, update.getSink(), group), slot);
    });
  }
}

void fold::whenSinksAreLarge(Emitter &e, const Bundle &bundle,
                             Emitter::Body body) {
  uint64_t bytes = 0;
  for (UpdateOp update : bundle.updates)
    bytes += getSlotBytes(update.getSink().getType());
  uint64_t cached = kCachedSinkBytes / bytes;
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
