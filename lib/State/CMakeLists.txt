segfold_add_layer(SegfoldState
  SOURCES Refresh.cpp SlotColumns.cpp
  USES SegfoldExecution
  HEADERS Arrow)
