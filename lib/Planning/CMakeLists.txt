segfold_add_layer(SegfoldPlanning
  SOURCES
    AnalyzedPlan.cpp
    BorrowedContext.cpp
    Derivation.cpp
    Describe.cpp
    ExportCall.cpp
    Formulas.cpp
    KeyFunctions.cpp
    Literals.cpp
    Normalize.cpp
    PlanModule.cpp
    ProgramBuilder.cpp
    RestorePlan.cpp
    RuntimeColumns.cpp
    ScanFilter.cpp
    Staging.cpp
    StoredPlan.cpp
    TimeGrid.cpp
    TimeSteps.cpp
  USES SegfoldDialect MLIRAsmParser
  HEADERS MLIR)
