# Checks that PAGE holds what the build wrote to GENERATED, or with REFRESH makes it so.

file(READ ${GENERATED} expected)
# Only MLIR's own site expands this marker.
string(REPLACE "[TOC]\n\n" "" expected "${expected}")
string(REGEX REPLACE "\n\n\n+" "\n\n" expected "${expected}")
string(STRIP "${expected}" expected)
string(APPEND expected "\n")

if(REFRESH)
  file(WRITE ${PAGE} "${expected}")
endif()
if(EXISTS ${PAGE})
  file(READ ${PAGE} actual)
endif()
if(NOT "${actual}" STREQUAL "${expected}")
  message(FATAL_ERROR "${PAGE} is stale; refresh it with:\n  tools/dev build segfold-docs")
endif()
