# Precompiles the headers that dominate build time, once for all their users.
function(segfold_add_precompiled_header name header)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_precompile_headers(${name} PRIVATE ${header})
endfunction()
segfold_add_precompiled_header(SegfoldMLIRHeaders Dialect/Precompiled.h)
segfold_add_precompiled_header(SegfoldArrowHeaders Runtime/Precompiled.h)

# Builds generated sources and precompiled headers, which is what the linters need.
add_custom_target(segfold-generated)
add_dependencies(segfold-generated SegfoldMLIRHeaders SegfoldArrowHeaders)

# segfold_add_layer(name SOURCES ... [USES ...] [HEADERS MLIR|Arrow])
function(segfold_add_layer name)
  cmake_parse_arguments(ARG "" "HEADERS" "SOURCES;USES" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC ${ARG_USES})
  if(ARG_HEADERS)
    target_precompile_headers(${name} REUSE_FROM Segfold${ARG_HEADERS}Headers)
  endif()
endfunction()

add_subdirectory(Support)
add_subdirectory(Dialect)
add_subdirectory(Transforms)
add_subdirectory(Conversion)
add_subdirectory(JIT)
