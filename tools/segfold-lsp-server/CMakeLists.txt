add_executable(segfold-lsp-server segfold-lsp-server.cpp)
target_link_libraries(segfold-lsp-server PRIVATE SegfoldConversion MLIRLspServerLib)
