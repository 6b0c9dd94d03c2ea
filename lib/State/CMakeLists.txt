segfold_add_layer(SegfoldState
  SOURCES
    Merge.cpp
    MissingRows.cpp
    ReadState.cpp
    Refresh.cpp
    SlotColumns.cpp
    StateFile.cpp
    StateParts.cpp
    Summary.cpp
    WriteState.cpp
  USES SegfoldExecution
  HEADERS Arrow)
