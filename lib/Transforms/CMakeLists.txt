set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name Fold)
mlir_tablegen(Passes.md -gen-pass-doc)
add_public_tablegen_target(SegfoldPassesIncGen)
add_dependencies(segfold-generated SegfoldPassesIncGen)

segfold_add_layer(SegfoldTransforms
  SOURCES
    Bind.cpp
    ChooseStrategy.cpp
    ClipEdges.cpp
    ExpandNulls.cpp
    FlattenAddresses.cpp
    FuseScans.cpp
    Outline.cpp
    Passes.cpp
    StagePlans.cpp
  USES SegfoldEmit SegfoldPlanning MLIRPass
  HEADERS MLIR)
add_dependencies(SegfoldTransforms SegfoldPassesIncGen)
