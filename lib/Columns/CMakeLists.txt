segfold_add_layer(SegfoldColumns
  SOURCES
    ArrowErrors.cpp
    Chunk.cpp
    Column.cpp
    Digest.cpp
    Expander.cpp
    Hash.cpp
    HeldChunk.cpp
    HeldTable.cpp
    Intervals.cpp
    LabelSet.cpp
    Partitions.cpp
    Rows.cpp
    Runs.cpp
    Structs.cpp
    Types.cpp
    Vectors.cpp
  USES SegfoldSupport Arrow::arrow_shared ArrowCompute::arrow_compute_shared
  HEADERS Arrow)
