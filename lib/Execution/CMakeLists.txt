segfold_add_layer(SegfoldExecution
  SOURCES
    Accumulator.cpp
    Call.cpp
    CallOnStates.cpp
    Context.cpp
    Dispatcher.cpp
    Evaluator.cpp
    Execution.cpp
    Explain.cpp
    Finalize.cpp
    KeyProbe.cpp
    LinkIndex.cpp
    LinkShares.cpp
    LinkSieve.cpp
    PickSieve.cpp
    QuantileSieve.cpp
    RankedGroups.cpp
    ReadTable.cpp
    Regroup.cpp
    ResultBuilder.cpp
    Scan.cpp
    ShapeChooser.cpp
    StageCall.cpp
    Summarize.cpp
  USES SegfoldFunctions SegfoldJIT SegfoldSorting SegfoldTables
  HEADERS Arrow)
