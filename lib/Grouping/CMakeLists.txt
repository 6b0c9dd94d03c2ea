segfold_add_layer(SegfoldGrouping
  SOURCES
    Codebook.cpp
    Collector.cpp
    Combine.cpp
    Deviations.cpp
    Gather.cpp
    GroupTable.cpp
    Groups.cpp
    Mean.cpp
    Partitioner.cpp
    RollUp.cpp
    TableReader.cpp
    TupleSet.cpp
    WordList.cpp
  USES SegfoldColumns SegfoldProgram
  HEADERS Arrow)
