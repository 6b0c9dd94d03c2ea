segfold_add_layer(SegfoldProgram
  SOURCES
    Frame.cpp
    Program.cpp
    RowFilter.cpp
    ScalarFunctions.cpp
    SlotLayout.cpp
    TypeClass.cpp
    ValueSet.cpp
  USES SegfoldSupport)
