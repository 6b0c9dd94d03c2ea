segfold_add_layer(SegfoldCAPIKernel SOURCES Guard.cpp Kernel.cpp USES SegfoldJIT)

segfold_add_layer(SegfoldCAPI
  SOURCES Plan.cpp Store.cpp Table.cpp
  USES SegfoldAPI SegfoldCAPIKernel
  HEADERS Arrow)
