segfold_add_layer(SegfoldFunctions
  SOURCES Calendar.cpp Match.cpp TimeZone.cpp
  USES SegfoldColumns SegfoldProgram absl::time
  HEADERS Arrow)
