# Builds the benchmarks.

find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)

add_executable(segfold-bench
  Baselines.cpp Fixture.cpp Grid.cpp Shapes.cpp segfold-bench.cpp)
target_link_libraries(segfold-bench PRIVATE
  SegfoldJIT benchmark::benchmark CLI11::CLI11)
# On some CPUs a small loop's speed depends on where it happens to be placed.
set_source_files_properties(Baselines.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-falign-loops=64;-mbranches-within-32B-boundaries")
