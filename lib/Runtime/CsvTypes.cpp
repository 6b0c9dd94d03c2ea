// Decides the types of CSV columns, from the options or from their values.

#include "Runtime/CsvTypes.h"

#include "Runtime/CsvValues.h"
#include "Store/Types.h"
#include "Support/Fail.h"
#include "Support/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <arrow/api.h>

#include <charconv>

using namespace segfold;

using llvm::StringRef;
using TypePtr = std::shared_ptr<arrow::DataType>;

ColumnType segfold::parseCsvType(StringRef name) {
  std::string spelling;
  for (char letter : name)
    if (letter != ' ')
      spelling += letter == '[' ? '(' : letter == ']' ? ')' : letter;
  auto [typed, arguments] = StringRef(spelling).rtrim(')').split('(');
  std::string word = typed.lower();
  std::string own =
      llvm::StringSwitch<StringRef>(word)
          .Cases("string", "str", "varchar", "char", "utf8", "text")
          .Cases("blob", "bytes", "binary")
          .Case("boolean", "bool")
          .Case("tinyint", "int8")
          .Case("smallint", "int16")
          // Wider than in SQL, since whoever types these means any integer.
          .Cases("int", "integer", "bigint", "long", "int64")
          .Case("hugeint", "int128")
          .Case("ubigint", "uint64")
          .Case("real", "float32")
          .Cases("float", "double", "doubleprecision", "float64")
          .Cases("numeric", "decimal128", "decimal")
          .Cases("date32", "date64", "date")
          .Cases("time32", "time64", "time")
          .Cases("datetime", "datetime64", "timestamptz", "timestamp")
          .Default(word)
          .str();
  std::string details = arguments.str();
  if (size_t label = details.find("tz="); label != std::string::npos)
    details.erase(label, 3);
  if (own == "text" || own == "date")
    details.clear();
  else if (details.empty() && (own == "time" || own == "timestamp"))
    details = word == "timestamptz" ? "us,UTC" : "us";
  else if (own == "decimal" && !arguments.contains(','))
    details = details.empty() ? "18,3" : details + ",0";
  if (auto type =
          ColumnType::parse(details.empty() ? own : own + "(" + details + ")"))
    return *type;
  fail(ErrorCode::InvalidArgument,
       "expected a type such as text, bool, int64, float64, decimal(9,2), "
       "date, time or timestamp, got '{0}'",
       name);
}

std::vector<std::optional<ColumnType>>
segfold::getDeclaredTypes(const CsvHeader &header, const CsvOptions &options) {
  std::vector<std::optional<ColumnType>> types(header.names.size());
  for (const auto &[name, type] : options.types)
    for (size_t column : findName(header.names, name))
      types[column] = parseCsvType(type);
  return types;
}

namespace {
/// The types that inference gives. Within numbers and within dates, a later one
/// holds the earlier ones.
enum class Guess {
  Null,
  Bool,
  Integer,
  Real,
  Time,
  FineTime,
  Date,
  Timestamp,
  FineTimestamp,
  Instant,
  FineInstant,
  Text,
};
} // namespace

static TypePtr getType(Guess guess) {
  constexpr auto kMicro = arrow::TimeUnit::MICRO, kNano = arrow::TimeUnit::NANO;
  static const std::array kTypes = {arrow::null(),
                                    arrow::boolean(),
                                    arrow::int64(),
                                    arrow::float64(),
                                    arrow::time64(kMicro),
                                    arrow::time64(kNano),
                                    arrow::date32(),
                                    arrow::timestamp(kMicro),
                                    arrow::timestamp(kNano),
                                    arrow::timestamp(kMicro, "UTC"),
                                    arrow::timestamp(kNano, "UTC"),
                                    arrow::utf8()};
  return kTypes[static_cast<size_t>(guess)];
}

static Guess join(Guess a, Guess b) {
  auto [low, high] = std::minmax(a, b);
  auto areIn = [&](Guess first, Guess last) {
    return low >= first && high <= last;
  };
  return low == high || low == Guess::Null ||
                 areIn(Guess::Integer, Guess::Real) ||
                 areIn(Guess::Time, Guess::FineTime) ||
                 areIn(Guess::Date, Guess::FineTimestamp) ||
                 areIn(Guess::Instant, Guess::FineInstant)
             ? high
             : Guess::Text;
}

template <typename T>
static bool fits(StringRef plain) {
  T value;
  return std::from_chars(plain.begin(), plain.end(), value).ec == std::errc();
}

/// A value in doubt counts as what it would be. Reading it then gives the
/// message, and only if the plan uses its column.
static Guess guess(StringRef field, const CsvOptions &options) {
  if (isNullMark(field))
    return Guess::Null;
  llvm::SmallString<32> scratch;
  if (std::optional<CsvNumber> number = scanNumber(field, options, scratch)) {
    if (number->hasLeadingZero)
      return Guess::Text;
    if (number->isWhole)
      return number->plain.size() < 19 || fits<int64_t>(number->plain)
                 ? Guess::Integer
                 : Guess::Text;
    // An id such as 12e4567 is no number.
    return !number->plain.contains_insensitive('e') ||
                   fits<double>(number->plain)
               ? Guess::Real
               : Guess::Text;
  }
  if (field.equals_insensitive("true") || field.equals_insensitive("false"))
    return Guess::Bool;
  std::optional<CsvMoment> moment = scanMoment(field, options);
  if (!moment)
    return Guess::Text;
  bool isFine = moment->nanoseconds % 1000;
  if (!moment->hasDate)
    return isFine ? Guess::FineTime : Guess::Time;
  if (moment->hasZone)
    return isFine ? Guess::FineInstant : Guess::Instant;
  if (moment->hasTime)
    return isFine ? Guess::FineTimestamp : Guess::Timestamp;
  return Guess::Date;
}

std::shared_ptr<arrow::Schema>
segfold::inferSchema(CsvRows &rows, std::vector<int> columns,
                     const CsvOptions &options,
                     llvm::function_ref<void()> poll) {
  const CsvHeader &header = rows.getHeader();
  auto declared = getDeclaredTypes(header, options);
  llvm::erase_if(columns, [&](int column) { return declared[column]; });
  std::vector<Guess> guesses(header.names.size(), Guess::Text);
  for (int column : columns)
    guesses[column] = Guess::Null;
  std::vector<std::shared_ptr<arrow::KeyValueMetadata>> notes(guesses.size());
  while (!columns.empty() && rows.next()) {
    if (poll)
      poll();
    for (int column : columns)
      rows.visitColumn(column, [&](StringRef field, size_t row) {
        Guess &seen = guesses[column];
        if (seen == Guess::Text)
          return;
        seen = join(seen, guess(trimField(field), options));
        if (seen == Guess::Text)
          notes[column] = arrow::key_value_metadata(
              {kWhyText},
              {llvm::formatv(
                   "{0} has '{1}'; correct that, or pass --type {2}=TYPE",
                   rows.locate(row, column), CsvRows::abridge(field),
                   header.names[column])
                   .str()});
      });
    llvm::erase_if(columns,
                   [&](int column) { return guesses[column] == Guess::Text; });
  }
  arrow::FieldVector fields;
  for (auto [name, type, seen, note] :
       llvm::zip(header.names, declared, guesses, notes))
    fields.push_back(arrow::field(
        name, type ? getArrowType(*type) : getType(seen), true, note));
  return arrow::schema(fields);
}

TypePtr segfold::widenInferred(const TypePtr &first, const TypePtr &second) {
  auto getGuess = [](const TypePtr &type) {
    Guess guess = Guess::Null;
    while (guess != Guess::Text && !getType(guess)->Equals(*type))
      guess = static_cast<Guess>(static_cast<int>(guess) + 1);
    return guess;
  };
  // A type from the options is the same in each file.
  if (first->id() == arrow::Type::NA || first->Equals(*second))
    return second;
  if (second->id() == arrow::Type::NA)
    return first;
  return getType(join(getGuess(first), getGuess(second)));
}
