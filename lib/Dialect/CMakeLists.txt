segfold_add_layer(SegfoldDialect
  SOURCES
    FoldAssembly.cpp
    FoldDialect.cpp
    FoldFolders.cpp
    FoldOps.cpp
    FoldStates.cpp
    FoldTypes.cpp
    Interval.cpp
    PlanAssembly.cpp
    PlanGraph.cpp
    PlanVerifier.cpp
    StageOps.cpp
    TableOps.cpp
    TablePlanVerifier.cpp
    TypeBridge.cpp
  USES SegfoldProgram MLIRIR MLIRInferTypeOpInterface MLIRSideEffectInterfaces MLIRLLVMDialect
  HEADERS MLIR)
add_dependencies(SegfoldDialect SegfoldDialectIncGen)
add_dependencies(segfold-generated SegfoldDialectIncGen)
