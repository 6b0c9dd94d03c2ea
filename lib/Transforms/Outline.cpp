// Splits a raw plan into seed, accumulate and merge functions.

#include "Emit/SinkFunctions.h"
#include "Transforms/Passes.h"
#include "mlir/IR/IRMapping.h"

namespace segfold::fold {
#define GEN_PASS_DEF_OUTLINE
#include "Transforms/Passes.h.inc"
} // namespace segfold::fold

using namespace mlir;
using namespace segfold::fold;

namespace {
/// Assigns each argument and output of a plan its `segfold_rt_slot`.
class Frame {
public:
  explicit Frame(PlanOp plan);

  /// Emits a copy of `op` that reads what it needs from the frame.
  void emit(Emitter &e, Value frame, Operation *op);

private:
  void load(Emitter &e, Value frame, Value value, IRMapping &loaded);

  PlanOp plan;
  DenseMap<Value, int64_t> slots;
  /// The states that share one slot.
  SmallVector<Value> record;
};
} // namespace

Frame::Frame(PlanOp plan) : plan(plan) {
  SmallVector<Value> values(plan.getBody()->getArguments());
  llvm::append_range(values, plan.getBody()->getTerminator()->getOperands());
  int64_t next = 0;
  for (Value value : values) {
    bool inRecord = isa<StateType>(value.getType()) &&
                    record.size() < plan.getRecord().value_or(0);
    int64_t slot = inRecord && !record.empty() ? slots[record[0]] : next++;
    slots[value] = slot;
    if (inRecord)
      record.push_back(value);
  }
}

void Frame::load(Emitter &e, Value frame, Value value, IRMapping &loaded) {
  Type type = value.getType();
  auto argument = dyn_cast<BlockArgument>(value);
  StringRef name = argument ? plan.getArgumentName(argument.getArgNumber())
                            : nameOutput(type);
  auto read = [&](Type word, int64_t half, StringRef suffix) {
    return e.name(name + suffix,
                  e.loadAt(word, frame, 2 * slots.lookup(value) + half));
  };
  if (type.isIntOrFloat())
    return loaded.map(value, read(type, 1, ""));
  if (isa<ExtentType>(type)) {
    Value lo = read(e.getI64Type(), 0, "_lo"),
          hi = read(e.getI64Type(), 1, "_hi");
    return loaded.map(value, e.name(name, e.create<RangeOp>(lo, hi)));
  }
  Value length = read(e.getI64Type(), 1, "_length");
  Value data = read(e.getPointerType(), 0, "_data");
  if (llvm::is_contained(record, value))
    return loaded.map(record, viewRecords(e, ValueRange(record), data, length));
  IntegerAttr stride;
  if (auto bytes = argument ? plan.getArgumentStride(argument.getArgNumber())
                            : std::nullopt;
      bytes && 8 * *bytes > getElementType(type).getIntOrFloatBitWidth())
    stride = e.getI64IntegerAttr(static_cast<int64_t>(*bytes));
  loaded.map(value,
             e.name(name, e.create<BufferOp>(type, data, length, stride)));
}

void Frame::emit(Emitter &e, Value frame, Operation *op) {
  IRMapping loaded;
  op->walk([&](Operation *nested) {
    for (Value operand : nested->getOperands())
      if (slots.contains(operand) && !loaded.contains(operand))
        load(e, frame, operand, loaded);
  });
  e.clone(*op, loaded);
}

static LogicalResult outline(PlanOp plan) {
  Operation *outputs = plan.getBody()->getTerminator();
  SmallVector<Operation *> steps;
  for (Operation &op : plan.getBody()->without_terminator()) {
    if (isa<ScanOp, CombineOp>(op))
      steps.push_back(&op);
    else if (!isa<SinkOp>(op) || !llvm::is_contained(op.getUsers(), outputs))
      return op.emitOpError("expected only scans, combines and returned "
                            "sinks; run --fold-fuse-scans first");
  }

  Emitter e(plan.getLoc(), plan);
  StringRef name = plan.getSymName();
  Frame frame(plan);
  auto emitStep = [&](const Twine &name, Operation *step) {
    return e.function(name, e.getPointerType(), [&](ValueRange arguments) {
      frame.emit(e, e.name("frame", arguments[0]), step);
    });
  };
  if (steps.size() == 1) {
    emitStep(name + ".accumulate", steps[0]);
  } else {
    // LLVM's time grows faster than a function's size.
    SmallVector<func::FuncOp> functions;
    for (auto [index, step] : llvm::enumerate(steps))
      functions.push_back(emitStep(name + ".step." + Twine(index), step));
    e.function(name + ".accumulate", e.getPointerType(), [&](ValueRange frame) {
      for (func::FuncOp function : functions)
        e.create<func::CallOp>(function, e.name("frame", frame[0]));
    });
  }

  // A stage's records are seeded and merged by its table plan's functions.
  DenseSet<Type> served;
  for (auto [index, type] : llvm::enumerate(outputs->getOperandTypes())) {
    if (plan.getRecord() || !isa<StateType>(type) ||
        !served.insert(type).second)
      continue;
    emitSeedFunction(e, name + ".seed." + Twine(index), type);
    emitMergeFunction(e, name + ".merge." + Twine(index), type);
  }
  plan.erase();
  return success();
}

namespace {
struct Outline : segfold::fold::impl::OutlineBase<Outline> {
  void runOnOperation() override {
    if (failed(forEachRawPlan<LaneOp, ViaOp, PairOp>(
            getOperation(), "fold-flatten-addresses", outline)))
      signalPassFailure();
  }
};
} // namespace
