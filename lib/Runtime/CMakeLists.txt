segfold_add_layer(SegfoldRuntime
  SOURCES
    Calendar.cpp
    Codebook.cpp
    Column.cpp
    Concatenate.cpp
    Context.cpp
    Coverage.cpp
    Digest.cpp
    Evaluator.cpp
    Execution.cpp
    FileSource.cpp
    Finalize.cpp
    Fold.cpp
    GroupTable.cpp
    IpcSource.cpp
    LabelSet.cpp
    LinkIndex.cpp
    Match.cpp
    MemorySource.cpp
    ParquetSource.cpp
    Paths.cpp
    Source.cpp
    StageCall.cpp
    Table.cpp
    Workers.cpp
  USES SegfoldStore
  HEADERS Arrow)
