# The halves differ in the headers that they precompile.
segfold_add_layer(SegfoldAPICompiler
  SOURCES Description.cpp PlanCompiler.cpp
  USES SegfoldJIT SegfoldState
  HEADERS MLIR)

segfold_add_layer(SegfoldAPI
  SOURCES
    Call.cpp
    Plan.cpp
    Sql.cpp
    State.cpp
    StateFile.cpp
    Store.cpp
  USES SegfoldAPICompiler SegfoldSQL
  HEADERS Arrow)
