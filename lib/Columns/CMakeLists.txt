segfold_add_layer(SegfoldColumns
  SOURCES ArrowErrors.cpp Column.cpp Digest.cpp LabelSet.cpp Types.cpp
  USES SegfoldSupport Arrow::arrow_shared ArrowCompute::arrow_compute_shared
  HEADERS Arrow)
