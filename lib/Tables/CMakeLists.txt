segfold_add_layer(SegfoldTables
  SOURCES
    AppendTable.cpp
    ColumnChecks.cpp
    Concatenate.cpp
    ConstantColumns.cpp
    Coverage.cpp
    FolderColumns.cpp
    HeldSource.cpp
    MemorySource.cpp
    PathChecks.cpp
    Paths.cpp
    ShareLabels.cpp
    StoreSource.cpp
    Table.cpp
  USES SegfoldGrouping SegfoldStore
  HEADERS Arrow)
