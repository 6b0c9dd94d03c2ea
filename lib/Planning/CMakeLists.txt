segfold_add_layer(SegfoldPlanning
  SOURCES
    AnalyzedPlan.cpp
    Describe.cpp
    Formulas.cpp
    Normalize.cpp
    PlanModule.cpp
    ProgramBuilder.cpp
    RestorePlan.cpp
    RuntimeColumns.cpp
    ScanFilter.cpp
    Staging.cpp
    StoredPlan.cpp
  USES SegfoldDialect MLIRAsmParser
  HEADERS MLIR)
