// Gathers a plan's terminals into shared traversals.

#include "Transforms/Passes.h"
#include "mlir/IR/IRMapping.h"

namespace segfold::fold {
#define GEN_PASS_DEF_FUSESCANS
#include "Transforms/Passes.h.inc"
} // namespace segfold::fold

using namespace mlir;
using namespace segfold::fold;

static PassCounter numScans("fold-fuse-scans", "scans", "Traversals");
static PassCounter numTerminals("fold-fuse-scans", "terminals",
                                "Terminals that share those");

namespace {
class Fuser {
public:
  Fuser(PlanOp plan, unsigned maxTerminals)
      : builder(plan.getBody()->getTerminator()), maxTerminals(maxTerminals) {}

  /// Has `sink` receive `output`.
  LogicalResult route(Value output, Value sink);

private:
  OpBuilder enterScan(Location loc, Value extent);
  Value cloneInto(OpBuilder &body, Value column);

  OpBuilder builder;
  unsigned maxTerminals;
  ScanOp scan;
  unsigned terminals = 0;
  /// The columns that the current scan already computes.
  IRMapping cloned;
};
} // namespace

OpBuilder Fuser::enterScan(Location loc, Value extent) {
  if (!scan || scan.getOver() != extent || terminals >= maxTerminals) {
    scan = builder.create<ScanOp>(loc, extent);
    scan.getBodyRegion().emplaceBlock();
    terminals = 0;
    cloned.clear();
    ++numScans;
  }
  ++numTerminals;
  ++terminals;
  return OpBuilder::atBlockEnd(scan.getBody());
}

Value Fuser::cloneInto(OpBuilder &body, Value column) {
  Operation *op = column ? column.getDefiningOp() : nullptr;
  if (!op || !isPure(op))
    return column;
  if (!cloned.contains(column)) {
    for (Value operand : op->getOperands())
      cloneInto(body, operand);
    body.clone(*op, cloned);
  }
  return cloned.lookup(column);
}

LogicalResult Fuser::route(Value output, Value sink) {
  Operation *op = output.getDefiningOp();
  Location loc = output.getLoc();
  if (!op) {
    builder.create<CombineOp>(loc, output, sink, /*map=*/nullptr);
  } else if (auto merge = dyn_cast<MergeOp>(op)) {
    return success(succeeded(route(merge.getLhs(), sink)) &&
                   succeeded(route(merge.getRhs(), sink)));
  } else if (auto group = dyn_cast<GroupOp>(op)) {
    if (group.getWhere() && isConstant(group.getWhere(), false))
      return success();
    OpBuilder body = enterScan(loc, group.getOver());
    auto clone = [&](Value column) { return cloneInto(body, column); };
    Value by = clone(group.getBy()), where = clone(group.getWhere());
    body.create<UpdateOp>(loc, sink,
                          llvm::map_to_vector(group.getValues(), clone), by,
                          where, /*groups=*/nullptr, /*strategy=*/nullptr);
  } else if (isa<KeepOp, MapOp>(op)) {
    OpBuilder body = enterScan(loc, op->getOperand(1));
    body.create<WriteOp>(loc, cloneInto(body, op->getOperand(0)), sink);
  } else {
    return op->emitOpError("is already lowered; expected a terminal");
  }
  return success();
}

namespace {
struct FuseScans : segfold::fold::impl::FuseScansBase<FuseScans> {
  using Base::Base;

  LogicalResult fuse(PlanOp plan) {
    Operation *outputs = plan.getBody()->getTerminator();
    OpBuilder top = OpBuilder::atBlockBegin(plan.getBody());
    Fuser fuser(plan, maxTerminals);
    for (OpOperand &output : outputs->getOpOperands()) {
      Value value = output.get();
      Value sink = top.create<SinkOp>(value.getLoc(), value.getType());
      if (failed(fuser.route(value, sink)))
        return failure();
      output.set(sink);
    }
    eraseDeadOps(*plan.getBody());
    return success();
  }

  void runOnOperation() override {
    if (!maxTerminals) {
      emitError(getOperation().getLoc(),
                "expected at least 1 terminal in a scan, got 0");
      return signalPassFailure();
    }
    if (failed(forEachRawPlan<NullIfOp, IsValidOp, FinalizeOp, OverflowIfOp,
                              OverflowedOp>(
            getOperation(), "fold-expand-nulls",
            [&](PlanOp plan) { return fuse(plan); })))
      signalPassFailure();
  }
};
} // namespace
