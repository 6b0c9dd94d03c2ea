segfold_add_layer(SegfoldAPI
  SOURCES Plan.cpp Sql.cpp State.cpp Store.cpp Translator.cpp
  USES SegfoldSQL SegfoldState
  HEADERS Arrow)
