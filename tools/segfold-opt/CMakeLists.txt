add_executable(segfold-opt segfold-opt.cpp)
target_link_libraries(segfold-opt PRIVATE SegfoldConversion MLIROptLib MLIRTransforms)
