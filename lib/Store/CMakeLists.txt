segfold_add_layer(SegfoldStore
  SOURCES
    Append.cpp
    ArrowErrors.cpp
    Batching.cpp
    Compact.cpp
    Directory.cpp
    HeldColumn.cpp
    Ledger.cpp
    Losses.cpp
    Merge.cpp
    Metadata.cpp
    ParquetColumn.cpp
    ParquetFile.cpp
    RowDigest.cpp
    Runs.cpp
    StoreFile.cpp
    Streams.cpp
    Types.cpp
  USES
    SegfoldSupport Arrow::arrow_shared ArrowCompute::arrow_compute_shared
    Parquet::parquet_shared
  HEADERS Arrow)
