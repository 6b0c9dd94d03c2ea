segfold_add_layer(SegfoldColumns
  SOURCES
    ArrowErrors.cpp
    Column.cpp
    Digest.cpp
    Expander.cpp
    LabelSet.cpp
    Runs.cpp
    Types.cpp
    Vectors.cpp
  USES SegfoldSupport Arrow::arrow_shared ArrowCompute::arrow_compute_shared
  HEADERS Arrow)
