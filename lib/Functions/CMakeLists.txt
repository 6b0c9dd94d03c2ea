segfold_add_layer(SegfoldFunctions
  SOURCES Calendar.cpp Membership.cpp Text.cpp TimeZone.cpp
  USES SegfoldColumns SegfoldProgram absl::time
  HEADERS Arrow)
