segfold_add_layer(SegfoldSupport
  SOURCES Error.cpp
  USES LLVM Threads::Threads)
