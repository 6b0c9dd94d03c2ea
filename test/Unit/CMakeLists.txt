# Builds the GoogleTest suites.

find_package(GTest REQUIRED)

add_executable(segfold-raw-tests
  AddressTest.cpp
  AllocationTest.cpp
  Allocations.cpp
  DensityTest.cpp
  EngineTest.cpp
  GuardPageTest.cpp
  KernelTest.cpp
  KindTest.cpp
  LaneOpTest.cpp
  MonoidTest.cpp
  NullTest.cpp
  Oracle.cpp
  PartitionTest.cpp
  PlanBuilderTest.cpp
  PowerSumTest.cpp
  PreflightTest.cpp
  RunsTest.cpp
  StateTest.cpp
  Support.cpp
  WriteTest.cpp)
target_link_libraries(segfold-raw-tests PRIVATE segfold::jit GTest::gtest_main)
target_precompile_headers(segfold-raw-tests PRIVATE
  <gtest/gtest.h> <algorithm> <cmath> <functional> <random> <ranges>)
# Optimizing the tests would take longer than running them.
target_compile_options(segfold-raw-tests PRIVATE -O0)
segfold_add_native_test(raw segfold-raw-tests)

add_executable(segfold-store-tests StoreDisk.cpp StoreTest.cpp)
target_link_libraries(segfold-store-tests PRIVATE SegfoldStore GTest::gtest_main)
target_compile_options(segfold-store-tests PRIVATE -O0)
segfold_add_native_test(store segfold-store-tests)

add_executable(segfold-view-tests StoreDisk.cpp ViewTest.cpp)
target_link_libraries(segfold-view-tests PRIVATE SegfoldAPI GTest::gtest_main)
target_compile_definitions(segfold-view-tests PRIVATE
  SEGFOLD_GOLDEN="${PROJECT_SOURCE_DIR}/test/Python/golden")
target_compile_options(segfold-view-tests PRIVATE -O0)
segfold_add_native_test(views segfold-view-tests)

add_executable(segfold-table-tests ThreadTest.cpp)
target_link_libraries(segfold-table-tests PRIVATE
  segfold::segfold Arrow::arrow_shared Parquet::parquet_shared GTest::gtest_main)
target_compile_options(segfold-table-tests PRIVATE -O0)
segfold_add_native_test(table segfold-table-tests)

add_executable(segfold-runtime-tests
  CollectorTest.cpp
  GroupTableTest.cpp
  KernelCacheTest.cpp
  MachineTest.cpp
  ParquetTest.cpp
  ProgramTest.cpp
  SelectionTest.cpp
  SortTest.cpp)
target_link_libraries(segfold-runtime-tests PRIVATE SegfoldExecution GTest::gtest_main)
target_compile_options(segfold-runtime-tests PRIVATE -O0)
segfold_add_native_test(runtime segfold-runtime-tests)
