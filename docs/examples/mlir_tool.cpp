// An MLIR tool of your own, with the `fold` dialect, its passes, and one more.

#include <mlir/IR/Builders.h>
#include <mlir/IR/DialectRegistry.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>
#include <segfold/Dialect/Ops.h>
#include <segfold/Registration.h>

namespace fold = segfold::fold;

namespace {
/// Gives each raw plan one more argument, the mask `visible`, and makes its
/// folds skip every other row.
struct HideRows
    : mlir::PassWrapper<HideRows, mlir::OperationPass<fold::PlanOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(HideRows)

  llvm::StringRef getArgument() const override { return "hide-rows"; }

  void runOnOperation() override {
    fold::PlanOp plan = getOperation();
    if (plan.isTablePlan())
      return;
    mlir::Value visible =
        plan.addArgument(fold::MaskType::get(&getContext()), "visible");
    for (fold::GroupOp group : plan.getOps<fold::GroupOp>()) {
      mlir::OpBuilder builder(group);
      mlir::Value where = visible;
      if (group.getWhere())
        where = builder.create<fold::AndOp>(group.getLoc(), group.getWhere(),
                                            visible);
      group.getWhereMutable().assign(where);
    }
  }
};
} // namespace

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  segfold::registerDialects(registry);
  segfold::registerPasses();
  mlir::PassRegistration<HideRows>();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "my tool", registry));
}
