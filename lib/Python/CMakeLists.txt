find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(segfold-python NB_DOMAIN segfold NB_SUPPRESS_WARNINGS NOSTRIP
  Interpreter.cpp Kernels.cpp Module.cpp)
target_link_libraries(segfold-python PRIVATE SegfoldAPI)
target_compile_definitions(segfold-python PRIVATE SEGFOLD_VERSION="${PROJECT_VERSION}")
# Another MLIR in the process must not bind to this one.
target_link_options(segfold-python PRIVATE LINKER:--exclude-libs,ALL)

# A wheel runs on pyarrow's own Arrow libraries, whose C++ library may be older than the build's.
if(SKBUILD)
  target_link_options(segfold-python PRIVATE -static-libstdc++)
endif()
set_target_properties(segfold-python PROPERTIES INSTALL_RPATH "$ORIGIN/../pyarrow;$ORIGIN")
install(TARGETS segfold-python RUNTIME_DEPENDENCY_SET bundled
  LIBRARY DESTINATION segfold COMPONENT python EXCLUDE_FROM_ALL)
# pyarrow keeps its copies of these libraries to itself, so a wheel brings its own.
install(RUNTIME_DEPENDENCY_SET bundled
  PRE_INCLUDE_REGEXES ^libabsl_ ^libre2 ^libutf8proc PRE_EXCLUDE_REGEXES .
  LIBRARY DESTINATION segfold COMPONENT python EXCLUDE_FROM_ALL)
# RE2 needs a newer C++ library than a system may have, and cannot link one statically. pyarrow
# will have loaded the system's, so RE2's has a name of its own.
if(SKBUILD)
  find_program(SEGFOLD_PATCHELF patchelf REQUIRED)
  find_file(SEGFOLD_LIBSTDCXX libstdc++.so.6 PATH_SUFFIXES lib REQUIRED)
  file(REAL_PATH ${SEGFOLD_LIBSTDCXX} library)
  set(private libsegfold-stdc++.so.6)
  install(FILES ${library} DESTINATION segfold RENAME ${private} COMPONENT python)
  install(CODE "
    set(folder \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/segfold\")
    file(GLOB re2 \${folder}/libre2.so.*)
    execute_process(COMMAND ${CMAKE_STRIP} \${folder}/${private} COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND ${SEGFOLD_PATCHELF} --set-soname ${private} \${folder}/${private}
      COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND ${SEGFOLD_PATCHELF} --replace-needed libstdc++.so.6 ${private} \${re2}
      COMMAND_ERROR_IS_FATAL ANY)"
    COMPONENT python)
endif()

# The build folder holds an importable package, made of links to the sources.
set(package ${PROJECT_BINARY_DIR}/python/segfold)
set_target_properties(segfold-python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS segfold/*.py segfold/*.pyi segfold/py.typed)
foreach(source ${sources})
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
