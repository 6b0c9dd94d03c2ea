segfold_add_layer(SegfoldSupport
  SOURCES
    Advice.cpp
    ColumnType.cpp
    Error.cpp
    FileSystem.cpp
    Json.cpp
    Machine.cpp
    Memory.cpp
    Moments.cpp
    Names.cpp
    SegmentSpan.cpp
    TypeNames.cpp
    Uri.cpp
    Workers.cpp
    Workspace.cpp
  USES LLVM Threads::Threads)
target_compile_definitions(SegfoldSupport PRIVATE
  SEGFOLD_STATIC_LLVM=$<BOOL:${SEGFOLD_STATIC_LLVM}>)
