segfold_add_layer(SegfoldJIT
  SOURCES
    Compiler.cpp
    Engine.cpp
    Kernel.cpp
    KernelKey.cpp
    Linker.cpp
    Optimizer.cpp
    PlanBuilder.cpp
    Signature.cpp
    TableCompiler.cpp
    Target.cpp
  USES
    SegfoldConversion MLIRBuiltinToLLVMIRTranslation
    MLIRLLVMToLLVMIRTranslation MLIRTargetLLVMIRExport
  HEADERS MLIR)
