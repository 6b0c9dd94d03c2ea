segfold_add_layer(SegfoldSorting
  SOURCES Sort.cpp SortChunks.cpp SortWords.cpp
  USES SegfoldColumns SegfoldProgram
  HEADERS Arrow)
