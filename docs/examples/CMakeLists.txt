# Builds the examples against an installed segfold.

cmake_minimum_required(VERSION 3.29)
project(segfold-examples LANGUAGES C CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(NOT TARGET segfold::segfold)
  find_package(segfold REQUIRED COMPONENTS mlir)
endif()
find_package(Arrow REQUIRED)
find_package(Threads REQUIRED)

add_executable(raw_threads raw_threads.cpp)
target_link_libraries(raw_threads PRIVATE segfold::jit Threads::Threads)

if(TARGET segfold-cli)
  set(SEGFOLD_COMMAND segfold-cli)
else()
  find_program(SEGFOLD_COMMAND segfold REQUIRED)
endif()
set(plan ${CMAKE_CURRENT_SOURCE_DIR}/demand.mlir)
add_custom_command(OUTPUT demand.o demand.h DEPENDS ${plan} ${SEGFOLD_COMMAND}
  COMMAND ${SEGFOLD_COMMAND} compile ${plan} -o demand.o --header demand.h)
add_executable(shipped shipped.c demand.o)
target_include_directories(shipped SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(shipped PRIVATE Threads::Threads)

add_executable(arrow_table arrow_table.cpp)
target_link_libraries(arrow_table PRIVATE segfold::segfold Arrow::arrow_shared)

add_executable(report report.c)
target_link_libraries(report PRIVATE segfold::segfold)
target_include_directories(report SYSTEM PRIVATE ${ARROW_INCLUDE_DIR})

add_executable(mlir_tool mlir_tool.cpp)
target_link_libraries(mlir_tool PRIVATE segfold::mlir MLIROptLib)
target_include_directories(mlir_tool SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS})
