# Builds the C API's tests, as C.

add_executable(segfold-c-tests api.c)
target_link_libraries(segfold-c-tests PRIVATE segfold::segfold)
set_target_properties(segfold-c-tests PROPERTIES C_STANDARD 99)
target_compile_options(segfold-c-tests PRIVATE -Wpedantic)
segfold_add_native_test(c-api segfold-c-tests
  sh -c "rm -rf scratch && mkdir scratch && cd scratch && $<TARGET_FILE:segfold-c-tests>")
