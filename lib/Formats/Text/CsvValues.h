// Recognizes numbers as people and programs spell them.

#ifndef SEGFOLD_FORMATS_TEXT_CSVVALUES_H
#define SEGFOLD_FORMATS_TEXT_CSVVALUES_H

#include "segfold/CsvOptions.h"
#include "llvm/ADT/SmallString.h"

#include <optional>

namespace segfold {

/// Whether a trimmed field stands for null, in a column that is not text.
inline bool isNullMark(llvm::StringRef field) {
  return field.empty() || field == "NA" || field == "NULL" || field == "null" ||
         field == "N/A" || field == "n/a" || field == "#N/A" || field == "\\N";
}

struct CsvNumber {
  /// The number as C writes it. It points into the field or the scratch space.
  llvm::StringRef plain;
  bool isWhole = true;
  bool hasLeadingZero = false;
  /// Set if the options leave its value open: the advice that settles it.
  const char *doubt = nullptr;
};

std::optional<CsvNumber> scanNumber(llvm::StringRef field,
                                    const CsvOptions &options,
                                    llvm::SmallVectorImpl<char> &scratch);

} // namespace segfold

#endif // SEGFOLD_FORMATS_TEXT_CSVVALUES_H
