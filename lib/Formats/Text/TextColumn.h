// Some rows of a text file's column, and their conversion to a type.

#ifndef SEGFOLD_FORMATS_TEXT_TEXTCOLUMN_H
#define SEGFOLD_FORMATS_TEXT_TEXTCOLUMN_H

#include "Support/ColumnType.h"
#include "segfold/CsvOptions.h"

#include <arrow/type_fwd.h>

#include <functional>

namespace segfold {

/// It borrows its reader's block.
struct TextColumn {
  /// Returns a field as a message shows it.
  std::string abridge(size_t row) const;
  /// Returns the file, line and column of a field, for a message.
  std::string locate(size_t row) const {
    return locateLine(row) + ", column '" + name + "'";
  }

  /// Only floats are ever rounded: any other value that `type` cannot hold is
  /// an error. So are leading zeros in a number that `isForStore`, which would
  /// lose them for good. It sets `isPlain` if every value was one of
  /// `PlainValues.h`, or null.
  std::shared_ptr<arrow::Array> convert(const ColumnType &type, bool isForStore,
                                        const CsvOptions &options,
                                        arrow::MemoryPool *pool,
                                        bool *isPlain = nullptr) const;

  std::string name;
  /// A null has no data, which tells it from empty text.
  std::vector<llvm::StringRef> fields;
  std::function<std::string(size_t row)> locateLine;
  /// Whether the format says that these are strings, whatever they look like.
  bool hasStrings = false;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_TEXT_TEXTCOLUMN_H
