segfold_add_layer(SegfoldExecution
  SOURCES
    Accumulator.cpp
    Call.cpp
    Context.cpp
    Dispatcher.cpp
    Evaluator.cpp
    Execution.cpp
    Explain.cpp
    Finalize.cpp
    LinkIndex.cpp
    Scan.cpp
    ShapeChooser.cpp
    Sort.cpp
    StageCall.cpp
  USES SegfoldFunctions SegfoldJIT SegfoldTables
  HEADERS Arrow)
