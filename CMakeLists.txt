cmake_minimum_required(VERSION 3.29)
project(segfold VERSION 0.1.0 LANGUAGES C CXX)

option(SEGFOLD_BUILD_TESTS "Build the tests and the benchmarks" OFF)
option(SEGFOLD_BUILD_PYTHON "Build the Python package" ${SEGFOLD_BUILD_TESTS})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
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
find_package(Threads REQUIRED)

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

include_directories(include lib)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/lib ${MLIR_INCLUDE_DIRS})
add_compile_options(-Wall -Wextra -Wno-unused-parameter
                    -Wno-missing-field-initializers -ffunction-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
# Without this a precompiled header differs on each build, and defeats ccache.
add_compile_options(
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")

add_subdirectory(lib)
add_subdirectory(tools)
if(SEGFOLD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
