segfold_add_layer(SegfoldJIT
  SOURCES
    Backend.cpp
    CallCheck.cpp
    CFunctions.cpp
    CHeader.cpp
    Compiler.cpp
    DiskCache.cpp
    EmittingChecker.cpp
    Engine.cpp
    FinalizeSink.cpp
    Kernel.cpp
    KernelKey.cpp
    LibraryFunctions.cpp
    Linker.cpp
    PlanBuilder.cpp
    RawCompiler.cpp
    Signature.cpp
    TableCompiler.cpp
    Target.cpp
    TieredCode.cpp
  USES
    SegfoldConversion MLIRBuiltinToLLVMIRTranslation
    MLIRLLVMToLLVMIRTranslation MLIRTargetLLVMIRExport
  HEADERS MLIR)
