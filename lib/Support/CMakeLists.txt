segfold_add_layer(SegfoldSupport
  SOURCES ColumnType.cpp Error.cpp FileSystem.cpp Json.cpp Names.cpp
  USES LLVM Threads::Threads)
