cmake_minimum_required(VERSION 3.29)
project(segfold VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "Filtered, grouped aggregation over columnar data, compiled to vector code")

option(SEGFOLD_BUILD_TESTS "Build the tests and the benchmarks" OFF)
option(SEGFOLD_BUILD_PYTHON "Build the Python package" ${SEGFOLD_BUILD_TESTS})
option(SEGFOLD_STATIC_LLVM "Link a private copy of LLVM, and not libLLVM" ON)
set(SEGFOLD_SANITIZE "" CACHE STRING "A list for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(MLIR REQUIRED CONFIG)
if(NOT LLVM_VERSION_MAJOR EQUAL 21)
  message(FATAL_ERROR "segfold needs MLIR 21, found ${LLVM_PACKAGE_VERSION}")
endif()
find_package(Arrow 25 REQUIRED)
find_package(ArrowCompute REQUIRED)
find_package(Parquet REQUIRED)
find_package(absl REQUIRED)
find_package(re2 REQUIRED)
find_package(utf8proc REQUIRED)
find_package(Threads REQUIRED)

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# MLIR's targets all name the shared `LLVM`, so that target is what must change.
if(SEGFOLD_STATIC_LLVM)
  llvm_map_components_to_libnames(archives frontendopenmp irreader native orcjit passes)
  get_target_property(support LLVMSupport LOCATION)
  get_target_property(configuration LLVM IMPORTED_CONFIGURATIONS)
  set_target_properties(LLVM PROPERTIES
    IMPORTED_LOCATION_${configuration} ${support} INTERFACE_LINK_LIBRARIES "${archives}")
endif()

# Arrow is looked for in the prefix, and then where the build found it.
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where libraries go, under the prefix")
include(GNUInstallDirs)
set(CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include_directories(include lib)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/lib ${MLIR_INCLUDE_DIRS})
add_compile_options(-Wall -Wextra -Wno-unused-parameter
                    -Wno-missing-field-initializers -ffunction-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed LINKER:--build-id)
# A C library before 2.34 needs this for threads, and a precompiled header must agree with its users.
add_compile_options(-pthread)
add_link_options(-pthread)
# Without this a precompiled header differs on each build, and defeats ccache.
add_compile_options(
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
# A wheel's command and modules call the internals in a library that nothing else uses.
if(SKBUILD)
  set(CMAKE_CXX_VISIBILITY_PRESET default)
  add_compile_options(-fno-semantic-interposition)
  add_compile_definitions(SEGFOLD_HIDDEN=)
endif()
if(SEGFOLD_SANITIZE)
  # The check of a function's type reads the bytes before it, which a kernel may not have.
  add_compile_options(-fsanitize=${SEGFOLD_SANITIZE} -fno-sanitize=function
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SEGFOLD_SANITIZE} -fsanitize-link-c++-runtime)
endif()

add_subdirectory(include/segfold/Dialect)
add_subdirectory(lib)
add_subdirectory(tools)
if(SEGFOLD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()

include(lib/Package/Bundle.cmake)
