// Finds a CSV file's separator and its header line.

#ifndef SEGFOLD_FORMATS_CSV_CSVHEADER_H
#define SEGFOLD_FORMATS_CSV_CSVHEADER_H

#include "Formats/Text/TextWindow.h"
#include "segfold/CsvOptions.h"
#include "llvm/ADT/ArrayRef.h"

namespace segfold {

struct CsvHeader {
  bool operator==(const CsvHeader &) const = default;

  char delimiter;
  std::vector<std::string> names;
  /// Whether spaces pad the names. They then pad the text below as well.
  bool isPadded;
  /// Otherwise the names are `column0`, `column1` and so on.
  bool isInFile = true;
};

/// Returns the separators that a file may have.
std::string getDelimiters(const CsvOptions &options);

/// Drops the header and what is above it from `text`. The shape of the first
/// rows proposes a header; another one must yield more of the `wanted` names.
CsvHeader takeHeader(TextWindow &text, const CsvOptions &options,
                     llvm::ArrayRef<std::string> wanted);

} // namespace segfold

#endif // SEGFOLD_FORMATS_CSV_CSVHEADER_H
