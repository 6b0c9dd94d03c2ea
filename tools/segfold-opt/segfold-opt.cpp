// The standard MLIR opt tool, for the `fold` dialect.

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "segfold/Registration.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  segfold::registerDialects(registry);
  segfold::registerPasses();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "segfold's plan compiler\n", registry));
}
