// Turns the names that people give to types into segfold's own.

#include "Support/TypeNames.h"

#include "Support/Names.h"

#include <array>
#include <bit>

using namespace segfold;

using llvm::StringLiteral;
using llvm::StringRef;

namespace {
/// One of segfold's names, and the other names for it.
struct Synonyms {
  StringLiteral own, inBoth, inSql, inOptions;
};
} // namespace

/// In an option `int` and `float` are wider than in SQL, since whoever types
/// them there means any integer or float.
constexpr Synonyms kSynonyms[] = {
    {"bool", "bool boolean", "", ""},
    {"int8", "tinyint", "int1", ""},
    {"int16", "int16 smallint", "int2", ""},
    {"int32", "int32", "int integer int4", ""},
    {"int64", "int64 bigint long", "int8", "int integer"},
    {"int128", "int128 hugeint", "", ""},
    {"uint8", "uint8", "utinyint", ""},
    {"uint16", "uint16", "usmallint", ""},
    {"uint32", "uint32", "uinteger", ""},
    {"uint64", "uint64 ubigint", "", ""},
    {"float32", "real", "float float4", ""},
    {"float64", "double", "float8", "float doubleprecision"},
    {"decimal", "decimal numeric", "", "decimal128"},
    {"date", "date", "", "date32 date64"},
    {"time", "time", "", "time32 time64"},
    {"timestamp", "timestamp datetime timestamptz", "timestampwithtimezone",
     "datetime64"},
    {"duration", "", "interval", ""},
    {"text", "string varchar char", "text bpchar", "str utf8"},
    {"binary", "", "", "blob bytes"},
};

std::optional<ColumnType> segfold::parseTypeName(StringRef name,
                                                 TypeSyntax syntax) {
  std::string spelling;
  for (char letter : name)
    if (letter != ' ')
      spelling += letter == '[' ? '(' : letter == ']' ? ')' : letter;
  auto [typed, arguments] = StringRef(spelling).rtrim(')').split('(');
  bool isSql = syntax == TypeSyntax::Sql;
  std::string word = typed.lower(), own = isSql ? "" : word;
  for (const Synonyms &names : kSynonyms)
    if (isAmong(word, names.inBoth) ||
        isAmong(word, isSql ? names.inSql : names.inOptions))
      own = names.own;

  std::string details = arguments.str();
  if (size_t label = details.find("tz="); label != std::string::npos)
    details.erase(label, 3);
  // Text files have no spelling of durations.
  if (!isSql && own == "duration")
    return std::nullopt;
  if (own == "text" || (!isSql && own == "date")) {
    details.clear();
  } else if (details.empty() && isAmong(own, "time timestamp duration")) {
    details =
        isAmong(word, "timestamptz timestampwithtimezone") ? "us,UTC" : "us";
  } else if (own == "decimal") {
    auto [first, second] = arguments.split(',');
    unsigned precision = 18, scale = arguments.empty() ? 3 : 0;
    if ((!arguments.empty() && first.getAsInteger(10, precision)) ||
        (arguments.contains(',') && second.getAsInteger(10, scale)))
      return std::nullopt;
    details = std::to_string(precision) + "," + std::to_string(scale);
  }
  return ColumnType::parse(details.empty() ? own : own + "(" + details + ")");
}

std::string segfold::getSqlTypeName(const ColumnType &type) {
  using enum ColumnType::Kind;
  constexpr std::array kIntegers = {"TINYINT", "SMALLINT", "INTEGER", "BIGINT",
                                    "HUGEINT"};
  constexpr std::array kUnits = {"_S", "_MS", "", "_NS"};
  switch (type.kind) {
  case Bool:
    return "BOOLEAN";
  case Int:
  case UInt:
    return (type.kind == UInt ? "U" : "") +
           std::string(kIntegers[std::countr_zero(type.bits / 8)]);
  case Float:
    return type.bits == 32 ? "FLOAT" : "DOUBLE";
  case Decimal:
  case Date:
    return StringRef(type.str()).upper();
  case Time:
    return type.scale == 9 ? "TIME_NS" : "TIME";
  case Timestamp:
    return std::string("TIMESTAMP") +
           (type.zone.empty() ? kUnits[type.scale / 3] : " WITH TIME ZONE");
  case Duration:
    return "INTERVAL";
  case Text:
    return "VARCHAR";
  case Binary:
    break;
  }
  return "BLOB";
}
