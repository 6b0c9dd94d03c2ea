segfold_add_layer(SegfoldFunctions
  SOURCES
    Arguments.cpp
    Calendar.cpp
    ColumnFunction.cpp
    DateParts.cpp
    FloatSum.cpp
    FormatTime.cpp
    Functions.cpp
    HyperLogLog.cpp
    Keys.cpp
    Like.cpp
    Math.cpp
    ParseText.cpp
    Regex.cpp
    Search.cpp
    SummaryWriter.cpp
    Text.cpp
    TimeZone.cpp
    ToText.cpp
    Unicode.cpp
  USES SegfoldColumns SegfoldProgram absl::time ${CMAKE_DL_LIBS} re2::re2 utf8proc::utf8proc
  HEADERS Arrow)
