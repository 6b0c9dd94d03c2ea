segfold_add_layer(SegfoldStore
  SOURCES
    Append.cpp
    Batching.cpp
    Compact.cpp
    Directory.cpp
    FileNames.cpp
    HeldColumn.cpp
    History.cpp
    Ledger.cpp
    Losses.cpp
    Merge.cpp
    Metadata.cpp
    RowDigest.cpp
    Runs.cpp
    Split.cpp
    StoreFile.cpp
    Streams.cpp
  USES SegfoldFormats
  HEADERS Arrow)
