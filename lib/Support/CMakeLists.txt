segfold_add_layer(SegfoldSupport
  SOURCES ColumnType.cpp Error.cpp FileSystem.cpp Names.cpp
  USES LLVM Threads::Threads)
