segfold_add_layer(SegfoldPlanning
  SOURCES
    AnalyzedPlan.cpp
    BorrowedContext.cpp
    Describe.cpp
    ExportCall.cpp
    Formulas.cpp
    Literals.cpp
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
