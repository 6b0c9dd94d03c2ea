segfold_add_layer(SegfoldStore
  SOURCES
    Append.cpp
    Batching.cpp
    Compact.cpp
    Directory.cpp
    HeldColumn.cpp
    Ledger.cpp
    Losses.cpp
    Merge.cpp
    Metadata.cpp
    RowDigest.cpp
    Runs.cpp
    StoreFile.cpp
    Streams.cpp
  USES SegfoldFormats
  HEADERS Arrow)
