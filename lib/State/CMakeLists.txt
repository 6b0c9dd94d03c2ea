segfold_add_layer(SegfoldState
  SOURCES
    Merge.cpp
    MissingRows.cpp
    Refresh.cpp
    SlotColumns.cpp
    StateFile.cpp
    StateParts.cpp
    Summary.cpp
  USES SegfoldExecution
  HEADERS Arrow)
