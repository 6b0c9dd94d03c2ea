segfold_add_layer(SegfoldEmit
  SOURCES
    BindStage.cpp
    Bundle.cpp
    Emitter.cpp
    ExactArithmetic.cpp
    PartialLayout.cpp
    SinkFunctions.cpp
    TargetFeatures.cpp
  USES
    SegfoldDialect MLIRArithDialect MLIRControlFlowDialect MLIRFuncDialect MLIRSCFDialect
    MLIRVectorDialect
  HEADERS MLIR)
