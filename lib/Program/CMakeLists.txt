segfold_add_layer(SegfoldProgram
  SOURCES Frame.cpp Program.cpp ScalarFunctions.cpp SlotLayout.cpp TypeClass.cpp
  USES SegfoldSupport)
