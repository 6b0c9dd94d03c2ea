find_package(Iconv REQUIRED)

segfold_add_layer(SegfoldRuntime
  SOURCES
    Calendar.cpp
    Codebook.cpp
    Column.cpp
    Concatenate.cpp
    Context.cpp
    Coverage.cpp
    CsvColumns.cpp
    CsvHeader.cpp
    CsvRows.cpp
    CsvSource.cpp
    CsvText.cpp
    CsvTypes.cpp
    CsvValues.cpp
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
    Refresh.cpp
    SlotColumns.cpp
    Source.cpp
    StageCall.cpp
    StoreSource.cpp
    Table.cpp
    TupleSet.cpp
    Workers.cpp
  USES SegfoldStore Iconv::Iconv
  HEADERS Arrow)
