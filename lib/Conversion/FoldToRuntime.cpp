// Lowers a table plan's entry to calls of the runtime.

#include "Emit/Emitter.h"
#include "Transforms/Passes.h"
#include "segfold-c/Runtime.h"

namespace segfold::fold {
#define GEN_PASS_DEF_CONVERTFOLDTORUNTIME
#include "Transforms/Passes.h.inc"
} // namespace segfold::fold

using namespace mlir;
using namespace segfold::fold;

/// Calls a `segfold_rt_*` function, which it declares on first use.
static Value callRuntime(Emitter &e, ModuleOp module, StringRef name,
                         ValueRange arguments) {
  if (!module.lookupSymbol(name)) {
    OpBuilder::InsertionGuard guard(e);
    e.setInsertionPointToStart(module.getBody());
    e.create<func::FuncOp>(name, e.getFunctionType(arguments, e.getI32Type()))
        .setPrivate();
  }
  return e.create<func::CallOp>(name, e.getI32Type(), arguments).getResult(0);
}

static LogicalResult lowerEntry(EntryOp op, ModuleOp module) {
  auto seed = module.lookupSymbol<func::FuncOp>(op.getSeed());
  auto merge = module.lookupSymbol<func::FuncOp>(op.getMerge());
  if (!seed || !merge)
    return op.emitOpError("expected 'seed' and 'merge' to be functions");

  Emitter e(op.getLoc(), op);
  auto entry = e.create<func::FuncOp>(
      op.getSymName(), e.getFunctionType(e.getPointerType(), e.getI32Type()));
  e.setInsertionPointToStart(entry.addEntryBlock());
  Value context = entry.getArgument(0);
  auto addressOf = [&](func::FuncOp function) -> Value {
    return e.create<func::ConstantOp>(function.getFunctionType(),
                                      function.getSymName());
  };

  Value status =
      callRuntime(e, module, "segfold_rt_require_version",
                  {context, e.get(e.getI32Type(), SEGFOLD_RT_VERSION)});
  auto then = [&](StringRef name, ValueRange arguments) {
    status = e.lazySelect(
        e.equal(status, 0), status.getType(),
        [&] { return callRuntime(e, module, name, arguments); },
        [&] { return status; });
  };
  for (uint32_t index = 0; index < op.getCompactions(); ++index)
    then("segfold_rt_merge_segments", {context, e.get(e.getI32Type(), index)});
  then("segfold_rt_fold_segments",
       {context, addressOf(seed), addressOf(merge)});
  e.create<func::ReturnOp>(status);
  op.erase();
  return success();
}

namespace {
struct ConvertFoldToRuntime
    : segfold::fold::impl::ConvertFoldToRuntimeBase<ConvertFoldToRuntime> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (EntryOp op : llvm::make_early_inc_range(module.getOps<EntryOp>()))
      if (failed(lowerEntry(op, module)))
        return signalPassFailure();
  }
};
} // namespace
