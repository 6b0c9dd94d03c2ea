segfold_add_layer(SegfoldEmit
  SOURCES
    Bundle.cpp
    Emitter.cpp
    ExactArithmetic.cpp
    PartialLayout.cpp
    SinkFunctions.cpp
  USES
    SegfoldDialect MLIRArithDialect MLIRControlFlowDialect MLIRFuncDialect MLIRSCFDialect
    MLIRVectorDialect
  HEADERS MLIR)
