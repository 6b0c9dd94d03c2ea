segfold_add_layer(SegfoldExecution
  SOURCES
    Context.cpp
    Evaluator.cpp
    Execution.cpp
    Finalize.cpp
    LinkIndex.cpp
    Scan.cpp
    StageCall.cpp
    Workers.cpp
  USES SegfoldFunctions SegfoldTables
  HEADERS Arrow)
