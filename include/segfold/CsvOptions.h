// Settles what a CSV file leaves open.

#ifndef SEGFOLD_CSVOPTIONS_H
#define SEGFOLD_CSVOPTIONS_H

#include <map>
#include <optional>
#include <string>

namespace segfold {

/// `types` and `dateOrder` also apply to JSON lines.
struct CsvOptions {
  /// Types by column, such as "text", "int64" or "decimal(9,2)". The other
  /// columns take theirs from the plan or the store, or else from their values.
  std::map<std::string, std::string> types;
  /// The separator. 0 means the one that yields the columns asked for.
  char delimiter = 0;
  /// Whether numbers are written as in 1,5.
  bool decimalComma = false;
  /// A name that iconv knows. Empty means UTF-8.
  std::string encoding;
  /// Whether digits are grouped as in 1,234, or 1.234 with decimal commas.
  bool thousands = false;
  /// "dmy" or "mdy": how to read 01/02/2024. Empty refuses such a date.
  std::string dateOrder;
  /// "skip" or "keep": what to do with a last row that starts with "Total".
  /// Empty refuses such a row.
  std::string totalRow;
  /// Whether a line names the columns. If not, they are `column0`, `column1`
  /// and so on. Unset expects one, and refuses a first row that looks like
  /// data.
  std::optional<bool> header;
  /// The character that escapes a quote. 0 means that quotes are doubled, and
  /// refuses a field that looks escaped by a backslash; '"' accepts it.
  char escape = 0;
};

} // namespace segfold

#endif // SEGFOLD_CSVOPTIONS_H
