segfold_add_layer(SegfoldConversion
  SOURCES
    FoldToRuntime.cpp
    FoldToVector.cpp
    KernelsToLLVM.cpp
    Partials.cpp
    Pipeline.cpp
    RowEvaluator.cpp
    Slots.cpp
    TileLowering.cpp
    WordEvaluator.cpp
  USES
    SegfoldTransforms MLIRArithToLLVM MLIRControlFlowToLLVM MLIRFuncToLLVM
    MLIRSCFToControlFlow MLIRTransforms MLIRVectorToLLVM MLIRVectorTransforms
  HEADERS MLIR)
