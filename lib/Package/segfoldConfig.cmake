# Defines segfold::segfold and segfold::jit, and with the component `mlir` also segfold::mlir.

include(${CMAKE_CURRENT_LIST_DIR}/segfoldTargets.cmake)

foreach(component IN LISTS segfold_FIND_COMPONENTS)
  if(component STREQUAL "mlir")
    include(CMakeFindDependencyMacro)
    find_dependency(Threads)
    find_dependency(MLIR CONFIG)
    include(${CMAKE_CURRENT_LIST_DIR}/segfoldMLIRTargets.cmake)
    set(segfold_mlir_FOUND TRUE)
  elseif(segfold_FIND_REQUIRED_${component})
    set(segfold_FOUND FALSE)
    set(segfold_NOT_FOUND_MESSAGE "expected the component mlir, got ${component}")
  endif()
endforeach()
