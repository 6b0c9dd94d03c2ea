segfold_add_layer(SegfoldFormats
  SOURCES
    Csv/CsvHeader.cpp
    Csv/CsvQuotes.cpp
    Csv/CsvRows.cpp
    Csv/CsvSource.cpp
    FileFormat.cpp
    FileSource.cpp
    Ipc/IpcSource.cpp
    Json/JsonLines.cpp
    Json/JsonSource.cpp
    Parquet/ParquetColumn.cpp
    Parquet/ParquetFile.cpp
    Parquet/ParquetSource.cpp
    ScanRequest.cpp
    Source.cpp
    Text/CsvValues.cpp
    Text/TextColumn.cpp
    Text/TextSource.cpp
    Text/TextTypes.cpp
    Text/TextWindow.cpp
  USES SegfoldColumns Parquet::parquet_shared
  HEADERS Arrow)
