add_subdirectory(segfold)
add_subdirectory(segfold-lsp-server)
add_subdirectory(segfold-opt)
# The benchmarks' baselines are written for x86-64.
if(SEGFOLD_BUILD_TESTS AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_subdirectory(segfold-bench)
endif()
install(TARGETS segfold-cli segfold-lsp-server segfold-opt)
