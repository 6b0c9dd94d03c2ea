// Declares the dialect, and the traits that say where each op may stand.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Fold_Dialect : Dialect {
  let name = "fold";
  let cppNamespace = "::segfold::fold";
  let summary = "Filtered, grouped aggregation over columns";
  let description = [{
    A value of this dialect is a whole column, evaluated lazily, and the ops
    that compute columns are pure. A *raw plan* works on buffers that the host
    passes. A *table plan* names columns of tables, which the runtime provides.
    The ops whose summary starts with "Lowered" are made by passes; the JIT
    refuses a plan that holds one.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
  let hasConstantMaterializer = 1;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = [{
    void registerTypesAndAttributes();
  }];
}

class Fold_Op<string mnemonic, list<Trait> traits = []>
    : Op<Fold_Dialect, mnemonic, traits>;

class Fold_Trait<string name> : NativeOpTrait<name> {
  let cppNamespace = "::segfold::fold";
}

def RawOnly : Fold_Trait<"RawOnly">;
def TableOnly : Fold_Trait<"TableOnly">;
def Lowered : Fold_Trait<"Lowered">;
