segfold_add_layer(SegfoldProgram
  SOURCES SlotLayout.cpp TypeClass.cpp
  USES SegfoldSupport)
