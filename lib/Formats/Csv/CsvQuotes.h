// Mends and checks what Arrow's CSV parser makes of quotes and escapes.

#ifndef SEGFOLD_FORMATS_CSV_CSVQUOTES_H
#define SEGFOLD_FORMATS_CSV_CSVQUOTES_H

#include "Formats/Text/TextWindow.h"
#include "segfold/CsvOptions.h"

#include <arrow/csv/options.h>

namespace segfold {

arrow::csv::ParseOptions getCsvSyntax(char delimiter,
                                      const CsvOptions &options);

/// An escape counts before a quote, and before itself inside quotes. Arrow
/// would also drop the one in `C:\data`, so this rewrite doubles all others.
/// Returns null if the options name no escape.
TextWindow::Rewrite protectLiteralEscapes(const CsvOptions &options);

/// A field with a quote, as it stands in the text.
struct QuotedField {
  size_t offset;
  size_t column;
  /// Whether its closing quote is on a later line, and more text follows that.
  /// Its quote was then left open, and has swallowed rows up to the next one.
  bool swallowsRows;
  /// Whether it makes sense only if a backslash escapes a quote.
  bool looksEscaped;
};

/// Calls `visit` for each field of whole `rows` that is wrong in either way.
void visitOddFields(llvm::StringRef rows,
                    const arrow::csv::ParseOptions &syntax,
                    llvm::function_ref<void(const QuotedField &)> visit);

} // namespace segfold

#endif // SEGFOLD_FORMATS_CSV_CSVQUOTES_H
