# Generates the dialect's classes, and its reference.

set(LLVM_TARGET_DEFINITIONS Fold.td)
mlir_tablegen(FoldDialect.h.inc -gen-dialect-decls -dialect=fold)
mlir_tablegen(FoldDialect.cpp.inc -gen-dialect-defs -dialect=fold)
mlir_tablegen(FoldEnums.h.inc -gen-enum-decls)
mlir_tablegen(FoldEnums.cpp.inc -gen-enum-defs)
mlir_tablegen(FoldAttrs.h.inc -gen-attrdef-decls -attrdefs-dialect=fold)
mlir_tablegen(FoldAttrs.cpp.inc -gen-attrdef-defs -attrdefs-dialect=fold)
mlir_tablegen(FoldTypes.h.inc -gen-typedef-decls -typedefs-dialect=fold)
mlir_tablegen(FoldTypes.cpp.inc -gen-typedef-defs -typedefs-dialect=fold)
mlir_tablegen(FoldOps.h.inc -gen-op-decls)
mlir_tablegen(FoldOps.cpp.inc -gen-op-defs)
mlir_tablegen(Dialect.md -gen-dialect-doc -dialect=fold)
set(LLVM_TARGET_DEFINITIONS RowOpInterface.td)
mlir_tablegen(FoldInterfaces.h.inc -gen-op-interface-decls)
mlir_tablegen(FoldInterfaces.cpp.inc -gen-op-interface-defs)
add_public_tablegen_target(SegfoldDialectIncGen)

install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/segfold/Dialect
  FILES_MATCHING PATTERN *.h.inc PATTERN CMakeFiles EXCLUDE)
