# Registers the lit, GoogleTest and pytest suites with ctest.

find_package(Python 3.12 REQUIRED COMPONENTS Interpreter)
find_program(SEGFOLD_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
# conda-forge installs LLVM's test utilities apart from its tools.
find_program(SEGFOLD_FILECHECK FileCheck REQUIRED
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${SEGFOLD_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME pytest
  COMMAND Python::Interpreter -m pytest -p no:cacheprovider test/Python
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_property(TEST pytest PROPERTY ENVIRONMENT_MODIFICATION
  PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python)

add_subdirectory(Unit)
