// Decides the types of text files' columns, from the options or their values.

#include "Formats/Text/TextTypes.h"

#include "Formats/Source.h"
#include "Formats/Text/CsvValues.h"
#include "Formats/Text/PlainValues.h"
#include "Formats/Text/TextWindow.h"
#include "Support/Advice.h"
#include "Support/Fail.h"
#include "Support/Moments.h"
#include "Support/Names.h"
#include "Support/TypeNames.h"
#include "llvm/ADT/StringExtras.h"

#include <arrow/api.h>

#include <charconv>

using namespace segfold;

using llvm::StringRef;
using TypePtr = std::shared_ptr<arrow::DataType>;

ColumnType segfold::parseCsvType(StringRef name) {
  if (auto type = parseTypeName(name, TypeSyntax::Option))
    return *type;
  fail(ErrorCode::InvalidArgument,
       "expected a type such as text, bool, int64, float64, decimal(9,2), "
       "date, time or timestamp, got '{0}'",
       name);
}

std::vector<std::optional<ColumnType>>
segfold::getDeclaredTypes(llvm::ArrayRef<std::string> columns,
                          const CsvOptions &options) {
  std::vector<std::optional<ColumnType>> types(columns.size());
  for (const auto &[name, type] : options.types)
    for (size_t column : findName(columns, name))
      types[column] = parseCsvType(type);
  return types;
}

/// The types that inference gives. Within numbers and within dates, a later one
/// holds the earlier ones.
enum class TypeInference::Guess : uint8_t {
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
using Guess = TypeInference::Guess;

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
  std::optional<Moment> moment = scanMoment(field, {options.dateOrder});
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

/// A string is text, unless it is a date or a time.
static Guess guessString(StringRef field, const CsvOptions &options) {
  if (!field.data())
    return Guess::Null;
  Guess found = guess(field, options);
  return found >= Guess::Time ? found : Guess::Text;
}

/// Whether a field is quickly seen to leave a guess as it is.
static bool isPlainValue(Guess seen, StringRef field, bool isString,
                         const CsvOptions &options) {
  switch (seen) {
  case Guess::Integer:
    return !isString && plain::readInteger(field);
  case Guess::Real:
    return !isString && !options.decimalComma && plain::readReal(field);
  case Guess::Date:
    return plain::readDate(field).has_value();
  case Guess::Timestamp:
  case Guess::Instant:
    return plain::readTimestamp(field, seen == Guess::Instant).has_value();
  default:
    return false;
  }
}

void TypeInference::add(const TextColumn &column, const CsvOptions &options) {
  size_t row = 0;
  for (; !isSettled(); ++row) {
    if (row == column.fields.size())
      return;
    StringRef field = column.fields[row];
    if (!isPlainValue(seen, field, column.hasStrings, options))
      seen = join(seen, column.hasStrings ? guessString(field, options)
                                          : guess(trimField(field), options));
  }
  // Numbers among strings count as strings, but are not what a user must mend.
  auto isWord = [&](StringRef field) {
    llvm::SmallString<32> scratch;
    return field.data() && !scanNumber(field, options, scratch);
  };
  --row;
  if (auto word = std::find_if(column.fields.begin() + row, column.fields.end(),
                               isWord);
      column.hasStrings && word != column.fields.end())
    row = word - column.fields.begin();
  reason = llvm::formatv("{0} has '{1}'; correct that, or pass {2}",
                         column.locate(row), column.abridge(row),
                         adviseType(column.name, "TYPE"));
}

bool TypeInference::hasType(const arrow::DataType &type) const {
  return getType(seen)->Equals(type);
}

bool TypeInference::isSettled() const { return seen == Guess::Text; }

std::shared_ptr<arrow::Field>
TypeInference::getField(const std::string &name) const {
  return arrow::field(
      name, getType(seen), /*nullable=*/true,
      isSettled() ? arrow::key_value_metadata({kWhyType}, {reason}) : nullptr);
}

TypePtr segfold::widenInferred(const TypePtr &first, const TypePtr &second) {
  auto getGuess = [](const TypePtr &type) {
    Guess guess = Guess::Null;
    while (guess != Guess::Text && !getType(guess)->Equals(*type))
      guess = static_cast<Guess>(static_cast<int>(guess) + 1);
    return guess;
  };
  // A type from the options is the same in each file.
  if (first->id() == arrow::Type::NA || first->Equals(*second) ||
      arrow::is_nested(*second))
    return second;
  if (second->id() == arrow::Type::NA || arrow::is_nested(*first))
    return first;
  return getType(join(getGuess(first), getGuess(second)));
}
