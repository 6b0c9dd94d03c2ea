# Builds the fuzz targets. Without libFuzzer, the program only replays the files that it is given.

add_executable(segfold-fuzz Targets.cpp)
target_link_libraries(segfold-fuzz PRIVATE SegfoldAPI)
target_compile_definitions(segfold-fuzz PRIVATE
  GOLDEN_STATE="${PROJECT_SOURCE_DIR}/test/Python/golden/1.state")
if(SEGFOLD_SANITIZE MATCHES fuzzer)
  target_link_options(segfold-fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_sources(segfold-fuzz PRIVATE Replay.cpp)
endif()

foreach(target sql plan state store parquet pages)
  file(GLOB inputs CONFIGURE_DEPENDS ${target}/*)
  segfold_add_native_test(fuzz-${target} segfold-fuzz
    env SEGFOLD_FUZZ=${target} $<TARGET_FILE:segfold-fuzz> ${inputs})
endforeach()
