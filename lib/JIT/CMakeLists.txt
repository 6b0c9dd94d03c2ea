segfold_add_layer(SegfoldJIT
  SOURCES
    Backend.cpp
    Compiler.cpp
    DiskCache.cpp
    Engine.cpp
    Kernel.cpp
    KernelKey.cpp
    Linker.cpp
    PlanBuilder.cpp
    Signature.cpp
    TableCompiler.cpp
    Target.cpp
    TieredCode.cpp
  USES
    SegfoldConversion MLIRBuiltinToLLVMIRTranslation
    MLIRLLVMToLLVMIRTranslation MLIRTargetLLVMIRExport
  HEADERS MLIR)
