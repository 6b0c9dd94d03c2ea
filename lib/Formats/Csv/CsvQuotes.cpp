// Mends and checks what Arrow's CSV parser makes of quotes and escapes.

#include "Formats/Csv/CsvQuotes.h"

#include "Formats/Csv/CsvHeader.h"

using namespace segfold;

using llvm::StringRef;

/// A quote that escapes a quote is what the parser expects in any case.
static bool hasEscape(const CsvOptions &options) {
  return options.escape && options.escape != '"';
}

arrow::csv::ParseOptions segfold::getCsvSyntax(char delimiter,
                                               const CsvOptions &options) {
  arrow::csv::ParseOptions syntax;
  syntax.delimiter = delimiter;
  syntax.newlines_in_values = true;
  syntax.escaping = hasEscape(options);
  syntax.escape_char = options.escape;
  return syntax;
}

TextWindow::Rewrite segfold::protectLiteralEscapes(const CsvOptions &options) {
  if (!hasEscape(options))
    return nullptr;
  // The separator is not known yet, but no writer leaves a bare quote after
  // any of the candidates.
  return [escape = options.escape, opensAfter = getDelimiters(options) + "\r\n",
          isQuoted = false, mayOpen = true](StringRef lines) mutable {
    std::string text;
    text.reserve(lines.size());
    for (size_t i = 0; i < lines.size(); ++i) {
      char c = lines[i];
      text += c;
      if (c == escape) {
        // The lines end with a line break, so there is a next character.
        char next = lines[i + 1];
        text += next == '"' || (next == escape && isQuoted) ? lines[++i] : c;
      }
      bool toggles = c == '"' && (isQuoted || mayOpen);
      isQuoted ^= toggles;
      mayOpen = toggles || StringRef(opensAfter).contains(c);
    }
    return text;
  };
}

/// Returns the offset of the quote that closes the one at `open`.
static size_t findClose(StringRef rows, size_t open,
                        const arrow::csv::ParseOptions &syntax) {
  for (size_t i = open + 1; i < rows.size(); ++i)
    if (rows[i] == '"' && !rows.substr(i + 1).starts_with('"'))
      return i;
    else if (rows[i] == '"' ||
             (syntax.escaping && rows[i] == syntax.escape_char))
      ++i;
  return StringRef::npos;
}

void segfold::visitOddFields(
    StringRef rows, const arrow::csv::ParseOptions &syntax,
    llvm::function_ref<void(const QuotedField &)> visit) {
  auto endsField = [&](char c) {
    return c == syntax.delimiter || c == '\n' || c == '\r';
  };
  size_t column = 0;
  for (size_t from = 0, open;
       (open = rows.find('"', from)) != StringRef::npos;) {
    for (char c : rows.slice(from, open))
      column = c == '\n' || c == '\r' ? 0 : column + (c == syntax.delimiter);

    bool isQuoted = !open || endsField(rows[open - 1]);
    size_t close = isQuoted ? findClose(rows, open, syntax) : open;
    if (close == StringRef::npos)
      return;
    StringRef rest = rows.substr(close + 1).take_until(endsField);
    from = close + 1 + rest.size();
    if (isQuoted && trimField(rest).empty())
      continue;
    QuotedField field{.offset = open,
                      .column = column,
                      .swallowsRows =
                          TextWindow::countLines(rows.slice(open, close)) != 0,
                      .looksEscaped = rows[close - 1] == '\\'};
    if (field.swallowsRows || field.looksEscaped)
      visit(field);
  }
}
