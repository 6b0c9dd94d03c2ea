segfold_add_layer(SegfoldStore
  SOURCES
    ArrowErrors.cpp
    ParquetFile.cpp
    Types.cpp
  USES
    SegfoldSupport Arrow::arrow_shared ArrowCompute::arrow_compute_shared
    Parquet::parquet_shared
  HEADERS Arrow)
