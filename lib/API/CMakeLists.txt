segfold_add_layer(SegfoldAPI
  SOURCES Ask.cpp Plan.cpp Sql.cpp State.cpp Store.cpp Translator.cpp Views.cpp
  USES SegfoldSQL SegfoldState
  HEADERS Arrow)
