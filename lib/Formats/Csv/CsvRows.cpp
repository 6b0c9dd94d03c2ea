// Splits a block of CSV text into rows.

#include "Formats/Csv/CsvRows.h"

#include "Columns/ArrowErrors.h"
#include "Formats/Csv/CsvQuotes.h"
#include "Formats/Source.h"
#include "Support/Advice.h"
#include "llvm/ADT/StringExtras.h"

using namespace segfold;

namespace csv = arrow::csv;
using llvm::StringRef;

std::string segfold::getFiller(char delimiter) {
  return std::string(" \t\r\n\"\x1A") + delimiter;
}

static std::string adviseBackslash() {
  return advise(R"(--escape '\')", R"(csv={'escape': '\\'})");
}

/// Returns the end of a message about broken rows, which stop at `end`.
std::string CsvRows::suggestEscape(size_t end) const {
  return !options.escape && text.take_front(end).contains("\\\"")
             ? "; if a backslash escapes a quote, pass " + adviseBackslash()
             : "";
}

std::unique_ptr<csv::BlockParser> CsvRows::parse(size_t rows,
                                                 uint32_t &bytes) const {
  std::string misfit;
  csv::ParseOptions syntax = getCsvSyntax(header.delimiter, options);
  syntax.invalid_row_handler = [&](const csv::InvalidRow &row) {
    // Old Windows programs end their files with Ctrl-Z.
    std::string filler = std::string(" \t\x1A") + header.delimiter;
    if (row.text.find_first_not_of(filler) == std::string_view::npos)
      return csv::InvalidRowResult::Skip;
    size_t offset = row.text.data() - text.data();
    misfit = llvm::formatv(
        "{0}: expected {1} fields as in the {2}, got {3}; quote values that "
        "hold the separator, name another with {5}, or remove the line "
        "if it is a note{4}",
        source.locate(text.data() + offset), row.expected_columns,
        header.isInFile ? "header" : "first row", row.actual_columns,
        suggestEscape(offset + row.text.size()),
        advise("--delimiter", "csv={'delimiter': C}"));
    return csv::InvalidRowResult::Error;
  };
  auto parser = std::make_unique<csv::BlockParser>(
      pool, syntax, header.names.size(), /*first_row=*/-1, rows);
  arrow::Status status = parser->Parse(text, &bytes);
  if (!misfit.empty())
    throw Error(ErrorCode::Corrupt, misfit);
  check(status, "cannot read " + source.file, ErrorCode::Corrupt);
  return parser;
}

/// The parser lets text follow a closing quote, and quotes stand within text.
void CsvRows::checkQuotes() const {
  visitOddFields(
      text.take_front(blockBytes), getCsvSyntax(header.delimiter, options),
      [&](const QuotedField &field) {
        if (field.swallowsRows)
          fail(ErrorCode::Corrupt,
               "{0}: expected a closing quote, got further rows{1}",
               source.locate(text.data() + field.offset),
               suggestEscape(blockBytes));
        if (!options.escape && field.column < isWanted.size() &&
            isWanted[field.column])
          fail(ErrorCode::InvalidArgument,
               "{0}, column '{1}': a backslash before a quote is ambiguous; "
               "pass {2} if it escapes the quote, or {3} if "
               "it is text",
               source.locate(text.data() + field.offset),
               header.names[field.column], adviseBackslash(),
               advise("--escape '\"'", "csv={'escape': '\"'}"));
      });
}

void CsvRows::findData() {
  enum : uint8_t { kEmpty = 1, kHeader = 2 };
  // With one column, "" is how a null is written, and any word may be a value.
  bool isSingle = header.names.size() == 1;
  std::vector<uint8_t> suspicions(
      block->num_rows(),
      isSingle || !header.isInFile ? kEmpty : kEmpty | kHeader);
  // The first column nearly always clears every row.
  uint8_t remaining = kEmpty;
  for (int column = 0; remaining && column < block->num_cols(); ++column) {
    remaining = 0;
    visitAll(column, [&](StringRef field, bool isQuoted, size_t row) {
      field = trimField(field);
      if (!field.empty() || (isSingle && isQuoted))
        suspicions[row] &= kHeader;
      // Files that were joined end to end keep their byte-order marks.
      field.consume_front("\uFEFF");
      if (field != header.names[column])
        suspicions[row] &= kEmpty;
      remaining |= suspicions[row];
    });
  }
  isData.resize(suspicions.size());
  llvm::transform(suspicions, isData.begin(), std::logical_not());
  dataRows = llvm::count(isData, true);
}

/// A spreadsheet's row of totals would double each sum.
void CsvRows::checkTotal() {
  if (!source.isLast || options.totalRow == "keep" ||
      header.names.size() == 1 || !countRows())
    return;
  // The label is the last row's first field that is not empty.
  size_t last = isData.rend() - llvm::find(llvm::reverse(isData), true) - 1;
  StringRef label;
  int column = -1;
  while (trimField(label).empty() && ++column < block->num_cols())
    visitAll(column, [&](StringRef field, bool, size_t row) {
      label = row == last ? field : label;
    });
  label = trimField(label).rtrim(':');
  if (!label.equals_insensitive("total") &&
      !label.equals_insensitive("totals") &&
      !label.equals_insensitive("grand total"))
    return;
  if (text.find_first_not_of(getFiller(header.delimiter), blockBytes) !=
      StringRef::npos)
    return;
  if (options.totalRow.empty())
    fail(ErrorCode::InvalidArgument,
         "{0}, column '{1}': '{2}' is ambiguous in the last row; pass "
         "{3} if that row sums the others, or {4} if "
         "it is data",
         locate(last, column), header.names[column], label,
         advise("--total-row skip", "csv={'total_row': 'skip'}"),
         advise("--total-row keep", "csv={'total_row': 'keep'}"));
  isData[last] = false;
  --dataRows;
}

bool CsvRows::next() {
  do {
    text = text.drop_front(blockBytes);
    if (text.empty())
      return false;
    block = parse(kBatchRows, blockBytes);
    if (!blockBytes)
      fail(ErrorCode::Corrupt,
           "{0}: expected a closing quote, got the file's end{1}",
           source.locate(text.data()), suggestEscape(text.size()));
  } while (!block->num_rows());
  checkQuotes();
  findData();
  checkTotal();
  return true;
}

std::vector<TextColumn> CsvRows::getColumns(llvm::ArrayRef<std::string> names) {
  std::vector<TextColumn> columns;
  for (const std::string &name : names)
    columns.push_back(
        getColumn(llvm::find(header.names, name) - header.names.begin()));
  return columns;
}

TextColumn CsvRows::getColumn(int index) const {
  auto locateLine = [this, index](size_t dataRow) {
    size_t row = 0;
    while (!isData[row] || dataRow--)
      ++row;
    return locate(row, index);
  };
  TextColumn column{.name = header.names[index], .locateLine = locateLine};
  // The next field overwrites one that is not data.
  column.fields.resize(isData.size());
  StringRef *next = column.fields.data();
  visitAll(index, [&, isPadded = header.isPadded, kept = isData.data()](
                      StringRef field, bool isQuoted, size_t row) {
    if (isPadded && !isQuoted)
      field = trimField(field);
    *next = {field.empty() ? nullptr : field.data(), field.size()};
    next += kept[row];
  });
  column.fields.resize(dataRows);
  return column;
}

std::string CsvRows::locate(size_t row, int column) const {
  // The parser counts rows, not lines, so find the row's end and go back.
  uint32_t end = 0;
  size_t lines = 1;
  int index = 0;
  check(parse(row + 1, end)
            ->VisitLastRow([&](const uint8_t *data, uint32_t size, bool) {
              if (index++ >= column)
                lines +=
                    TextWindow::countLines(llvm::toStringRef({data, size}));
              return arrow::Status::OK();
            }));
  return source.locate(text.data() + end, lines);
}
