#include "Dialect/FoldOps.h"
#include "segfold/Registration.h"
void segfold::registerDialects(mlir::DialectRegistry &registry) {
  registry.insert<fold::FoldDialect, mlir::func::FuncDialect,
                  mlir::arith::ArithDialect>();
}
void segfold::registerPasses() {}
