// Declares the passes.

#ifndef SEGFOLD_TRANSFORMS_PASSES_H
#define SEGFOLD_TRANSFORMS_PASSES_H

#include "Dialect/ColumnBuilder.h"
#include "Emit/TargetFeatures.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"
#include "llvm/ADT/Statistic.h"

namespace segfold::fold {

#define GEN_PASS_DECL
#include "Transforms/Passes.h.inc"

/// A pass's statistic. Those that MLIR gives a pass count nothing, unless LLVM
/// was built with assertions.
using PassCounter = llvm::TrackingStatistic;

/// Reads the options `target` and `vector-bits`, or emits an error.
mlir::FailureOr<TargetFeatures>
readTarget(mlir::ModuleOp module, llvm::StringRef target, unsigned vectorBits);

/// Runs `transform` on each raw plan, which it may erase. Fails on a table
/// plan, and on an op of the types that earlier passes remove.
template <typename... Removed>
mlir::LogicalResult
forEachRawPlan(mlir::ModuleOp module, llvm::StringRef earlierPass,
               llvm::function_ref<mlir::LogicalResult(PlanOp)> transform) {
  for (PlanOp plan : llvm::make_early_inc_range(module.getOps<PlanOp>())) {
    if (plan.isTablePlan())
      return plan.emitOpError("expected a raw plan; run --fold-bind first");
    mlir::WalkResult found = plan.walk([&](mlir::Operation *op) {
      if (!(mlir::isa<Removed>(op) || ...))
        return mlir::WalkResult::advance();
      op->emitOpError("is not expected here; run --")
          << earlierPass << " first";
      return mlir::WalkResult::interrupt();
    });
    if (found.wasInterrupted() || mlir::failed(transform(plan)))
      return mlir::failure();
  }
  return mlir::success();
}

} // namespace segfold::fold

#endif // SEGFOLD_TRANSFORMS_PASSES_H
