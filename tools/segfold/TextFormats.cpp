// Prints tables as text.

#include "TextFormats.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Functions/Functions.h"
#include "Functions/TimeZone.h"
#include "Support/Decimal.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Unicode.h"

#include <arrow/api.h>
#include <arrow/compute/api.h>
#include <arrow/util/formatting.h>

using namespace segfold;

using llvm::raw_ostream;
using llvm::StringRef;

std::string cli::escapeForTerminal(StringRef text) {
  std::string shown;
  while (!text.empty()) {
    StringRef letter = text.take_front(llvm::getNumBytesForUTF8(text.front()));
    if (llvm::sys::unicode::columnWidthUTF8(letter) >= 0) {
      shown += letter;
    } else {
      letter = text.take_front();
      shown += letter == "\n"   ? "\\n"
               : letter == "\t" ? "\\t"
                                : "\\x" + llvm::toHex(letter);
    }
    text = text.drop_front(letter.size());
  }
  return shown;
}

/// Arrow's cast would miss the rule that closes a zone's file.
static std::shared_ptr<arrow::Array>
formatTimestamps(const arrow::TimestampArray &instants) {
  const auto &type =
      static_cast<const arrow::TimestampType &>(*instants.type());
  TimeZone zone(type.timezone());
  arrow::TimestampType wholeSeconds(arrow::TimeUnit::SECOND);
  arrow::internal::StringFormatter<arrow::TimestampType> format(&wholeSeconds);
  unsigned digits = 3 * type.unit();
  auto perSecond = static_cast<int64_t>(std::pow(10, digits));
  arrow::LargeStringBuilder texts;
  for (std::optional<int64_t> ticks : instants) {
    if (!ticks) {
      check(texts.AppendNull());
      continue;
    }
    int64_t seconds = llvm::divideFloorSigned(*ticks, perSecond);
    int64_t offset = zone.getOffset(seconds), local = 0;
    std::string text;
    check(format(llvm::AddOverflow(seconds, offset, local) ? seconds : local,
                 [&](std::string_view clock) {
                   text = clock;
                   return arrow::Status::OK();
                 }));
    if (digits)
      text +=
          "." +
          std::to_string(perSecond + llvm::mod(*ticks, perSecond)).substr(1);
    if (type.timezone() == "UTC")
      text += 'Z';
    else if (!type.timezone().empty())
      text +=
          llvm::formatv("{0}{1:d2}{2:d2}", offset < 0 ? '-' : '+',
                        std::abs(offset) / 3600, std::abs(offset) / 60 % 60);
    check(texts.Append(text));
  }
  return check(texts.Finish());
}

/// Arrow would print a bare count of units.
static std::shared_ptr<arrow::Array> formatDurations(const Data &durations) {
  arrow::MemoryPool *pool = arrow::default_memory_pool();
  FunctionCall call{.function = findScalarFunction("to_text"),
                    .operands = {{getColumnType(*durations->type).value()}},
                    .result = {ColumnType::Kind::Text}};
  ValuesPtr values = std::make_shared<Values>(durations, pool);
  return arrow::MakeArray(
      bindToText(call)({call, values, durations->length, pool}));
}

static bool isNumberType(arrow::Type::type id) {
  return arrow::is_numeric(id) || arrow::is_decimal(id);
}

namespace {
/// A column's values as text.
class Cells {
public:
  explicit Cells(std::shared_ptr<arrow::Array> values) : id(values->type_id()) {
    if (arrow::is_decimal(id))
      decimals = std::static_pointer_cast<arrow::Decimal128Array>(values);
    if (id == arrow::Type::TIMESTAMP)
      values = formatTimestamps(arrow::TimestampArray(values->data()));
    if (id == arrow::Type::DURATION)
      values = formatDurations(values->data());
    texts = std::static_pointer_cast<arrow::LargeStringArray>(
        check(arrow::compute::Cast(*values, arrow::large_utf8(),
                                   arrow::compute::CastOptions::Unsafe())));
  }

  bool isNumber() const { return isNumberType(id); }
  bool isBoolean() const { return id == arrow::Type::BOOL; }

  std::optional<std::string> operator[](int64_t row) const {
    if (texts->IsNull(row))
      return std::nullopt;
    if (decimals)
      return getDecimal(row);
    std::string text = texts->GetString(row);
    if (id != arrow::Type::BINARY && id != arrow::Type::LARGE_BINARY)
      return text;
    std::string spelled;
    for (char byte : text)
      spelled += llvm::isPrint(byte) && byte != '\\'
                     ? std::string(1, byte)
                     : "\\x" + llvm::toHex(StringRef(&byte, 1));
    return spelled;
  }

private:
  /// Arrow would print a small one with an exponent.
  std::string getDecimal(int64_t row) const {
    return placePoint(
        arrow::Decimal128(decimals->GetValue(row)).ToIntegerString(),
        static_cast<const arrow::DecimalType &>(*decimals->type()).scale());
  }

  arrow::Type::type id;
  std::shared_ptr<arrow::LargeStringArray> texts;
  std::shared_ptr<arrow::Decimal128Array> decimals;
};
} // namespace

static void
forEachRow(const HeldTable &table,
           llvm::function_ref<void(llvm::ArrayRef<Cells>, int64_t row)> visit) {
  table.forEachBatch([&](const arrow::RecordBatch &batch) {
    std::vector<Cells> columns(batch.columns().begin(), batch.columns().end());
    for (int64_t row = 0; row < batch.num_rows(); ++row)
      visit(columns, row);
  });
}

void cli::printAligned(const HeldTable &table, raw_ostream &stream) {
  const arrow::FieldVector &fields = table.getSchema()->fields();
  using GetCell = llvm::function_ref<std::string(size_t column)>;
  auto getName = [&](size_t column) {
    return escapeForTerminal(fields[column]->name());
  };
  auto forEachLine = [&](llvm::function_ref<void(GetCell)> visit) {
    forEachRow(table, [&](llvm::ArrayRef<Cells> columns, int64_t row) {
      visit([&](size_t column) {
        return escapeForTerminal(columns[column][row].value_or("NULL"));
      });
    });
  };
  std::vector<int> widths(fields.size());
  auto measureLine = [&](GetCell getCell) {
    for (auto [column, width] : llvm::enumerate(widths))
      width =
          std::max(width, llvm::sys::unicode::columnWidthUTF8(getCell(column)));
  };
  measureLine(getName);
  forEachLine(measureLine);

  auto printLine = [&](GetCell getCell) {
    std::string line;
    for (auto [column, field] : llvm::enumerate(fields)) {
      std::string cell = getCell(column);
      std::string gap(
          widths[column] - llvm::sys::unicode::columnWidthUTF8(cell), ' ');
      line +=
          (isNumberType(field->type()->id()) ? gap + cell : cell + gap) + "  ";
    }
    stream << StringRef(line).rtrim(' ') << '\n';
  };
  printLine(getName);
  printLine([&](size_t column) { return std::string(widths[column], '-'); });
  forEachLine(printLine);
}

void cli::printCsv(const HeldTable &table, raw_ostream &stream,
                   bool isTerminal) {
  auto printField = [&](std::optional<std::string> field) {
    if (field && isTerminal)
      field = escapeForTerminal(*field);
    StringRef text = field ? StringRef(*field) : "";
    if (!field || (!text.empty() && text == text.trim() &&
                   text.find_first_of(",\"\r\n") == StringRef::npos)) {
      stream << text;
      return;
    }
    stream << '"' << llvm::join(llvm::split(text, '"'), "\"\"") << '"';
  };
  llvm::interleave(table.getSchema()->field_names(), stream, printField, ",");
  stream << '\n';
  forEachRow(table, [&](llvm::ArrayRef<Cells> columns, int64_t row) {
    llvm::interleave(
        columns, stream, [&](const Cells &cells) { printField(cells[row]); },
        ",");
    stream << '\n';
  });
}

std::string cli::takeUniqueName(const std::string &name,
                                llvm::StringSet<> &taken) {
  std::string unique = name;
  for (int repeat = 1; !taken.insert(unique).second; ++repeat)
    unique = name + "_" + std::to_string(repeat);
  return unique;
}

void cli::printJson(const HeldTable &table, raw_ostream &stream) {
  auto quote = [](StringRef text) {
    return llvm::json::Value(
        llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text));
  };
  // A repeated key would lose a column in most readers.
  std::vector<llvm::json::Value> keys;
  llvm::StringSet<> taken;
  for (const std::string &name : table.getSchema()->field_names())
    keys.push_back(quote(takeUniqueName(name, taken)));

  stream << '[';
  llvm::ListSeparator rowComma(",");
  forEachRow(table, [&](llvm::ArrayRef<Cells> columns, int64_t row) {
    stream << rowComma << "\n{";
    llvm::ListSeparator comma(",");
    for (auto [key, cells] : llvm::zip_equal(keys, columns)) {
      std::optional<std::string> text = cells[row];
      stream << comma << key << ':';
      // JSON has no number for NaN or an infinity.
      if (!text || cells.isBoolean() ||
          (cells.isNumber() && llvm::isDigit(text->back())))
        stream << text.value_or("null");
      else
        stream << quote(*text);
    }
    stream << '}';
  });
  stream << "\n]\n";
}
