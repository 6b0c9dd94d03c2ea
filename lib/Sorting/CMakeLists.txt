segfold_add_layer(SegfoldSorting
  SOURCES OrderedWords.cpp RankSelector.cpp Sort.cpp SortChunks.cpp SortWords.cpp
  USES SegfoldColumns SegfoldProgram
  HEADERS Arrow)
