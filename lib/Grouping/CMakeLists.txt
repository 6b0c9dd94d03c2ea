segfold_add_layer(SegfoldGrouping
  SOURCES Codebook.cpp GroupTable.cpp Mean.cpp RollUp.cpp TupleSet.cpp
  USES SegfoldColumns SegfoldProgram
  HEADERS Arrow)
