segfold_add_layer(SegfoldProgram
  SOURCES
    ChoiceFunctions.cpp
    Frame.cpp
    NumberFunctions.cpp
    Program.cpp
    RowFilter.cpp
    ScalarFunctions.cpp
    SketchFunctions.cpp
    SlotLayout.cpp
    SlotValues.cpp
    Statistics.cpp
    Summaries.cpp
    TextFunctions.cpp
    TimeFunctions.cpp
    TypeClass.cpp
    ValueSet.cpp
  USES SegfoldSupport)
