segfold_add_layer(SegfoldState
  SOURCES
    Answer.cpp
    Fold.cpp
    KeptFiles.cpp
    Merge.cpp
    MissingRows.cpp
    ReadState.cpp
    Refresh.cpp
    SlotColumns.cpp
    StateFile.cpp
    StateParts.cpp
    Summary.cpp
    ViewChoice.cpp
    ViewFiles.cpp
    WriteState.cpp
  USES SegfoldExecution
  HEADERS Arrow)
