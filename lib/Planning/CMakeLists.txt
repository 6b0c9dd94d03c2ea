segfold_add_layer(SegfoldPlanning
  SOURCES Describe.cpp Normalize.cpp PlanModule.cpp Staging.cpp
  USES SegfoldDialect MLIRAsmParser
  HEADERS MLIR)
