segfold_add_layer(SegfoldConversion
  SOURCES
    CompressedRows.cpp
    FloatParts.cpp
    FoldToRuntime.cpp
    FoldToVector.cpp
    KernelsToLLVM.cpp
    Loads.cpp
    Partials.cpp
    Pipeline.cpp
    RowEvaluator.cpp
    RowList.cpp
    Runs.cpp
    SinkUpdates.cpp
    Slots.cpp
    StatisticSlots.cpp
    Strip.cpp
    TileLowering.cpp
    WordEvaluator.cpp
  USES
    SegfoldTransforms MLIRArithToLLVM MLIRControlFlowToLLVM MLIRFuncToLLVM
    MLIRSCFToControlFlow MLIRTransforms MLIRVectorToLLVM MLIRVectorTransforms
  HEADERS MLIR)
