find_package(Python 3.11 REQUIRED
  COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(sources Interpreter.cpp Kernels.cpp Module.cpp Parts.cpp)
nanobind_add_module(segfold-python STABLE_ABI NB_DOMAIN segfold NB_SUPPRESS_WARNINGS NOSTRIP
  ${sources})
set(modules segfold-python)

# nanobind has the stable ABI only from 3.12 on. Python 3.11 prefers a module with its own suffix,
# so one wheel can hold both.
set(SEGFOLD_PYTHON_311 "" CACHE PATH "The prefix of a Python 3.11, to build a module for it too")
if(SEGFOLD_PYTHON_311)
  add_library(segfold-python-311 MODULE ${sources} ${NB_DIR}/src/nb_combined.cpp)
  target_include_directories(segfold-python-311 SYSTEM PRIVATE
    ${SEGFOLD_PYTHON_311}/include/python3.11 ${NB_DIR}/include ${NB_DIR}/ext/robin_map/include)
  target_compile_definitions(segfold-python-311 PRIVATE NB_DOMAIN=segfold NB_COMPACT_ASSERTIONS)
  target_compile_options(segfold-python-311 PRIVATE -fno-strict-aliasing)
  set_source_files_properties(${NB_DIR}/src/nb_combined.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set_target_properties(segfold-python-311 PROPERTIES
    PREFIX "" SUFFIX .cpython-311-${CMAKE_SYSTEM_PROCESSOR}-linux-gnu.so)
  add_dependencies(segfold-python segfold-python-311)
  list(APPEND modules segfold-python-311)
endif()

set(package ${PROJECT_BINARY_DIR}/python/segfold)
foreach(module ${modules})
  target_link_libraries(${module} PRIVATE SegfoldCore)
  target_compile_definitions(${module} PRIVATE SEGFOLD_VERSION="${PROJECT_VERSION}")
  # Another MLIR in the process must not bind to this one.
  target_link_options(${module} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${module} PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
    CXX_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN/lib)
endforeach()
install(TARGETS ${modules} LIBRARY DESTINATION segfold COMPONENT python EXCLUDE_FROM_ALL)

# The build folder holds an importable package, made of links to the sources.
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS segfold/*.py segfold/*.pyi segfold/py.typed)
foreach(file ${files})
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
