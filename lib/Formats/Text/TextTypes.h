// Decides the types of text files' columns, from the options or their values.

#ifndef SEGFOLD_FORMATS_TEXT_TEXTTYPES_H
#define SEGFOLD_FORMATS_TEXT_TEXTTYPES_H

#include "Formats/Text/TextColumn.h"
#include "llvm/ADT/ArrayRef.h"

namespace segfold {

/// Reads a type's name as segfold, SQL or Arrow spells it, or throws.
ColumnType parseCsvType(llvm::StringRef name);

/// Returns for each of `columns` the type that the options give it, if any.
std::vector<std::optional<ColumnType>>
getDeclaredTypes(llvm::ArrayRef<std::string> columns,
                 const CsvOptions &options);

/// Finds the narrowest type that holds all the values of one column.
class TypeInference {
public:
  /// The type is not yet settled.
  void add(const TextColumn &column, const CsvOptions &options);
  bool hasType(const arrow::DataType &type) const;
  /// Whether no further value can change the type.
  bool isSettled() const;
  /// A column with only nulls has the null type.
  std::shared_ptr<arrow::Field> getField(const std::string &name) const;

  bool operator==(const TypeInference &) const = default;

  enum class Guess : uint8_t;

private:
  Guess seen{};
  /// Which value made the column text.
  std::string reason;
};

/// Returns the type that inference would give two files' columns together.
std::shared_ptr<arrow::DataType>
widenInferred(const std::shared_ptr<arrow::DataType> &first,
              const std::shared_ptr<arrow::DataType> &second);

} // namespace segfold

#endif // SEGFOLD_FORMATS_TEXT_TEXTTYPES_H
