add_subdirectory(segfold-opt)
