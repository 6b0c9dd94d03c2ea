// Registers the dialect, and holds the code that TableGen makes for its ops.

#include "Dialect/FoldAssembly.h"
#include "Dialect/FoldStates.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

#include "segfold/Dialect/FoldDialect.cpp.inc"
#include "segfold/Dialect/FoldInterfaces.cpp.inc"
#define GET_OP_CLASSES
#include "segfold/Dialect/FoldOps.cpp.inc"

void FoldDialect::initialize() {
  registerTypesAndAttributes();
  addOperations<
#define GET_OP_LIST
#include "segfold/Dialect/FoldOps.cpp.inc"
      >();
}

Operation *FoldDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                            Type type, Location loc) {
  return builder.create<ConstantOp>(loc, type, cast<TypedAttr>(value));
}
