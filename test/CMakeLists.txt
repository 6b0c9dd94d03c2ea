# Registers the lit, GoogleTest, C and pytest suites, and the checks of docs and packages.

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

# Keeps docs/<page> equal to a file that `target` writes under the build folder.
add_custom_target(segfold-docs)
function(segfold_add_reference page generated target)
  set(command ${CMAKE_COMMAND} -DPAGE=${PROJECT_SOURCE_DIR}/docs/${page}
                               -DGENERATED=${PROJECT_BINARY_DIR}/${generated})
  set(script -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Reference.cmake)
  add_test(NAME docs-${page} COMMAND ${command} ${script})
  add_custom_target(segfold-docs-${page} COMMAND ${command} -DREFRESH=ON ${script})
  add_dependencies(segfold-docs-${page} ${target})
  add_dependencies(segfold-docs segfold-docs-${page})
endfunction()
segfold_add_reference(dialect.md include/segfold/Dialect/Dialect.md segfold-generated)
segfold_add_reference(passes.md lib/Transforms/Passes.md segfold-generated)

add_executable(segfold-print-functions PrintFunctions.cpp)
target_link_libraries(segfold-print-functions PRIVATE SegfoldProgram)
add_custom_command(TARGET segfold-print-functions POST_BUILD
  COMMAND segfold-print-functions > Functions.md)
segfold_add_reference(functions.md test/Functions.md segfold-print-functions)

# Marks a test that the sanitizers' presets build and run. A command may follow the target.
add_custom_target(segfold-native-tests)
function(segfold_add_native_test name target)
  if(ARGN)
    add_test(NAME ${name} COMMAND ${ARGN})
  else()
    add_test(NAME ${name} COMMAND ${target})
  endif()
  add_dependencies(segfold-native-tests ${target})
  # MLIR's headers poison memory that its uninstrumented libraries then use. Sanitizers cannot
  # see into Arrow's own allocator.
  set_tests_properties(${name} PROPERTIES LABELS native
    ENVIRONMENT "ASAN_OPTIONS=allow_user_poisoning=0;ARROW_DEFAULT_MEMORY_POOL=system")
endfunction()

add_subdirectory(CAPI)
add_subdirectory(Fuzz)
add_subdirectory(Unit)
add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples examples)

add_test(NAME install COMMAND Python::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/Package/check.py ${PROJECT_BINARY_DIR})
