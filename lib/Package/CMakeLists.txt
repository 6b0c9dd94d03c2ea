# Makes the shared libraries, and installs them with what finds them.

include(CMakePackageConfigHelpers)
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/segfold)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)

# The library has every object of the layers that define public names.
function(segfold_add_library name alias)
  add_library(${name} SHARED)
  add_library(segfold::${alias} ALIAS ${name})
  foreach(layer ${ARGN})
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:${layer}>)
  endforeach()
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports})
  target_compile_features(${name} INTERFACE cxx_std_20)
  set_target_properties(${name} PROPERTIES
    EXPORT_NAME ${alias} LINK_DEPENDS ${exports} VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  install(TARGETS ${name} EXPORT segfoldTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

  file(RELATIVE_PATH prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
  configure_file(segfold.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(raw SegfoldCAPIKernel SegfoldJIT SegfoldSupport)
segfold_add_library(segfold-jit jit ${raw})
segfold_add_library(segfold segfold SegfoldCAPI SegfoldAPI SegfoldState SegfoldTables ${raw})
install(EXPORT segfoldTargets NAMESPACE segfold:: DESTINATION ${config})

# What the command and the Python module link. In a wheel they share one copy of it.
if(SKBUILD)
  add_library(SegfoldCore SHARED)
  foreach(layer API State Execution Tables Store Formats Columns SQL JIT Program Support)
    target_sources(SegfoldCore PRIVATE $<TARGET_OBJECTS:Segfold${layer}>)
  endforeach()
  target_link_libraries(SegfoldCore PRIVATE SegfoldAPI INTERFACE LLVM Parquet::parquet_shared)
  target_link_options(SegfoldCore PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic)
  set_target_properties(SegfoldCore PROPERTIES OUTPUT_NAME segfold-core)
else()
  add_library(SegfoldCore ALIAS SegfoldAPI)
endif()

# A process may have only one MLIR that sees the dialect, so these stay archives.
add_library(segfold::mlir ALIAS SegfoldConversion)
set_target_properties(SegfoldConversion PROPERTIES EXPORT_NAME mlir)
install(TARGETS SegfoldConversion SegfoldTransforms SegfoldEmit SegfoldPlanning SegfoldDialect
  SegfoldProgram SegfoldSupport
  EXPORT segfoldMLIRTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT segfoldMLIRTargets NAMESPACE segfold:: DESTINATION ${config})

write_basic_package_version_file(segfoldConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES segfoldConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/segfoldConfigVersion.cmake
  DESTINATION ${config})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE PATTERN CMakeLists.txt EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
