segfold_add_layer(SegfoldPlanning
  SOURCES
    AnalyzedPlan.cpp
    Bounds.cpp
    Describe.cpp
    Formulas.cpp
    Normalize.cpp
    PlanModule.cpp
    ProgramBuilder.cpp
    RestorePlan.cpp
    RuntimeColumns.cpp
    Staging.cpp
    StoredPlan.cpp
  USES SegfoldDialect MLIRAsmParser
  HEADERS MLIR)
