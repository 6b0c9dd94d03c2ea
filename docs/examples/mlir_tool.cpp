// An MLIR tool of your own that also knows the `fold` dialect and its passes.

#include <mlir/IR/DialectRegistry.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>
#include <segfold/Registration.h>

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  segfold::registerDialects(registry);
  segfold::registerPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "my tool", registry));
}
