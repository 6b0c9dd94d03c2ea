add_executable(segfold-cli
  CompileCommand.cpp
  CsvFlags.cpp
  Output.cpp
  QueryCommands.cpp
  RawArguments.cpp
  RawRun.cpp
  ResourceFlags.cpp
  StateCommands.cpp
  StoreCommands.cpp
  TableFlags.cpp
  TextFormats.cpp
  segfold.cpp)
set_target_properties(segfold-cli PROPERTIES OUTPUT_NAME segfold)
find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)
target_compile_definitions(segfold-cli PRIVATE SEGFOLD_VERSION="${PROJECT_VERSION}")
target_link_libraries(segfold-cli PRIVATE SegfoldCore CLI11::CLI11 indicators::indicators)
target_precompile_headers(segfold-cli PRIVATE <CLI/CLI.hpp>)
