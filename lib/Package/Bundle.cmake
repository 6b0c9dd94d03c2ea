# Makes the archive and the wheel, which bring the toolchain's libraries with them.

find_package(Python REQUIRED COMPONENTS Interpreter)
get_target_property(arrow Arrow::arrow_shared LOCATION)
cmake_path(SET toolchain NORMALIZE ${arrow}/../..)

# Returns code that runs tools/bundle.py. Variables in `tree` are expanded when it runs.
function(segfold_get_bundle_code code tree licences)
  set(${code} "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${Python_EXECUTABLE}\"
    \"${PROJECT_SOURCE_DIR}/tools/bundle.py\" \"${tree}\" \"${toolchain}\" \"${licences}\" ${ARGN})"
    PARENT_SCOPE)
endfunction()

if(SKBUILD)
  install(TARGETS SegfoldCore segfold-cli
    RUNTIME DESTINATION segfold/bin COMPONENT python
    LIBRARY DESTINATION segfold/lib COMPONENT python)
  install(FILES ${PROJECT_SOURCE_DIR}/lib/Python/_segfold_command.py DESTINATION . COMPONENT python)
  segfold_get_bundle_code(code [[${CMAKE_INSTALL_PREFIX}/segfold]]
    ${SKBUILD_METADATA_DIR}/licenses/bundled --wheel)
  install(CODE "${code}" COMPONENT python)
else()
  segfold_get_bundle_code(code [[${CPACK_TEMPORARY_DIRECTORY}]]
    [[${CPACK_TEMPORARY_DIRECTORY}/share/doc/segfold/bundled]])
  file(WRITE ${PROJECT_BINARY_DIR}/Bundle.cmake "${code}")
  set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_BINARY_DIR}/Bundle.cmake)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
