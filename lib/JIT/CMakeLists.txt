segfold_add_layer(SegfoldJIT
  SOURCES
    Compiler.cpp
    Engine.cpp
    Kernel.cpp
    Linker.cpp
    Optimizer.cpp
    PlanBuilder.cpp
    PlanModule.cpp
    Signature.cpp
    Target.cpp
  USES
    SegfoldConversion MLIRAsmParser MLIRBuiltinToLLVMIRTranslation
    MLIRLLVMToLLVMIRTranslation MLIRTargetLLVMIRExport
  HEADERS MLIR)
