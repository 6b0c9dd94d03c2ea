find_package(BISON 3.8 REQUIRED)
bison_target(SegfoldGrammar Grammar.y ${CMAKE_CURRENT_BINARY_DIR}/Grammar.cpp
  DEFINES_FILE ${CMAKE_CURRENT_BINARY_DIR}/Grammar.h)
add_custom_target(SegfoldGrammarGen DEPENDS ${BISON_SegfoldGrammar_OUTPUTS})
add_dependencies(segfold-generated SegfoldGrammarGen)
# Bison's skeleton counts errors, and never reads the count.
set_source_files_properties(${BISON_SegfoldGrammar_OUTPUT_SOURCE}
  PROPERTIES COMPILE_OPTIONS -Wno-unused-but-set-variable)

segfold_add_layer(SegfoldSQL
  SOURCES
    ${BISON_SegfoldGrammar_OUTPUTS}
    Aggregates.cpp
    Arithmetic.cpp
    Calendar.cpp
    Casts.cpp
    Choices.cpp
    Conversions.cpp
    Decorrelate.cpp
    Durations.cpp
    Expressions.cpp
    Fields.cpp
    From.cpp
    Functions.cpp
    GraphBuilder.cpp
    GroupBy.cpp
    GroupingSets.cpp
    Intervals.cpp
    JoinOrder.cpp
    Keywords.cpp
    Lexer.cpp
    Naming.cpp
    Parameters.cpp
    Picks.cpp
    Predicates.cpp
    Query.cpp
    Refusals.cpp
    Result.cpp
    Rounding.cpp
    Scope.cpp
    Scopes.cpp
    SelectBuilder.cpp
    Selects.cpp
    SideTables.cpp
    Sketches.cpp
    SubplanBuilder.cpp
    Subqueries.cpp
    TermBuilder.cpp
    TimeCalls.cpp
    Translate.cpp
  USES SegfoldPlanning
  HEADERS MLIR)
add_dependencies(SegfoldSQL SegfoldGrammarGen)
