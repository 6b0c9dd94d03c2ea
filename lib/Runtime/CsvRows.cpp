// Splits the text below a CSV header into rows, a block at a time.

#include "Runtime/CsvRows.h"

#include "Runtime/Source.h"
#include "Store/ArrowErrors.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace segfold;

namespace csv = arrow::csv;
using llvm::StringRef;

CsvRows::CsvRows(std::unique_ptr<CsvText> text, const CsvOptions &options,
                 llvm::ArrayRef<std::string> wanted, arrow::MemoryPool *pool)
    : text(std::move(text)), header(takeHeader(*this->text, options, wanted)),
      totalRow(options.totalRow), pool(pool) {}

std::unique_ptr<csv::BlockParser> CsvRows::parse(size_t rows,
                                                 uint32_t &bytes) const {
  std::string misfit;
  csv::ParseOptions syntax;
  syntax.delimiter = header.delimiter;
  syntax.newlines_in_values = true;
  syntax.invalid_row_handler = [&](const csv::InvalidRow &row) {
    // Old Windows programs end their files with Ctrl-Z.
    std::string filler = std::string(" \t\x1A") + header.delimiter;
    if (row.text.find_first_not_of(filler) == std::string_view::npos)
      return csv::InvalidRowResult::Skip;
    misfit = llvm::formatv(
        "{0}: expected {1} fields as in the header, got {2}; quote values that "
        "hold the separator, name another with --delimiter, or remove the line "
        "if it is a note",
        text->locate(row.text.data() - text->get().data()),
        row.expected_columns, row.actual_columns);
    return csv::InvalidRowResult::Error;
  };
  auto parser = std::make_unique<csv::BlockParser>(
      pool, syntax, header.names.size(), /*first_row=*/-1, rows);
  arrow::Status status = parser->Parse(text->get(), &bytes);
  if (!misfit.empty())
    throw Error(ErrorCode::Corrupt, misfit);
  check(status, "cannot read " + text->name, ErrorCode::Corrupt);
  return parser;
}

/// The parser lets text follow a closing quote. Across lines that means that a
/// quote was left open, and has swallowed rows up to the next quoted field.
void CsvRows::checkQuotes() const {
  StringRef rows = text->get().take_front(blockBytes);
  auto endsField = [&](char c) {
    return c == header.delimiter || c == '\n' || c == '\r';
  };
  for (size_t open = rows.find('"'); open != StringRef::npos;) {
    size_t close = open;
    if (!open || endsField(rows[open - 1])) {
      close = rows.find('"', open + 1);
      while (rows.substr(close).starts_with("\"\""))
        close = rows.find('"', close + 2);
      if (close == StringRef::npos)
        return;
      StringRef rest = rows.substr(close + 1).take_until(endsField);
      if (!trimField(rest).empty() &&
          CsvText::countLines(rows.slice(open, close)))
        fail(ErrorCode::Corrupt,
             "{0}: expected a closing quote, got further rows",
             text->locate(open));
    }
    open = rows.find('"', close + 1);
  }
}

void CsvRows::findData() {
  enum : uint8_t { kEmpty = 1, kHeader = 2 };
  // With one column, "" is how a null is written, and any word may be a value.
  bool isSingle = header.names.size() == 1;
  std::vector<uint8_t> suspicions(block->num_rows(),
                                  isSingle ? kEmpty : kEmpty | kHeader);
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
  isData.clear();
  for (uint8_t suspicion : suspicions)
    isData.push_back(!suspicion);
}

/// A spreadsheet's row of totals would double each sum.
void CsvRows::checkTotal() {
  if (totalRow == "keep" || header.names.size() == 1 || !countRows())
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
  std::string filler = std::string(" \t\r\n\"\x1A") + header.delimiter;
  do {
    if (text->get().find_first_not_of(filler, blockBytes) != StringRef::npos)
      return;
  } while (text->extend());
  if (totalRow.empty())
    fail(ErrorCode::InvalidArgument,
         "{0}: '{1}' is ambiguous in the last row; pass --total-row skip if "
         "that row sums the others, or --total-row keep if it is data",
         locate(last, column), label);
  isData[last] = false;
}

bool CsvRows::next() {
  while (true) {
    text->drop(blockBytes);
    block = parse(kBatchRows, blockBytes);
    if (block->num_rows()) {
      checkQuotes();
      findData();
      checkTotal();
      return true;
    }
    if (blockBytes || text->extend())
      continue;
    if (text->get().empty())
      return false;
    fail(ErrorCode::Corrupt,
         "{0}: expected a closing quote, got the file's end", text->locate(0));
  }
}

std::string CsvRows::abridge(StringRef field) {
  StringRef shown = field.take_front(60);
  while (!llvm::json::isUTF8(shown))
    shown = shown.drop_back();
  return shown.str() + (shown.size() < field.size() ? "..." : "");
}

std::string CsvRows::locate(size_t row, int column) const {
  // The parser counts rows, not lines, so find the row's end and go back.
  uint32_t end = 0;
  size_t lines = 1;
  int index = 0;
  check(parse(row + 1, end)
            ->VisitLastRow([&](const uint8_t *data, uint32_t size, bool) {
              if (index++ >= column)
                lines += CsvText::countLines(llvm::toStringRef({data, size}));
              return arrow::Status::OK();
            }));
  return llvm::formatv("{0}, column '{1}'", text->locate(end, lines),
                       header.names[column]);
}
