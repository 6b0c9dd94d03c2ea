// Decides the types of CSV columns, from the options or from their values.

#ifndef SEGFOLD_RUNTIME_CSVTYPES_H
#define SEGFOLD_RUNTIME_CSVTYPES_H

#include "Runtime/CsvRows.h"
#include "Support/ColumnType.h"

namespace segfold {

/// Reads a type's name as segfold, SQL or Arrow spells it, or throws.
ColumnType parseCsvType(llvm::StringRef name);

/// Returns for each column the type that the options give it, if any.
std::vector<std::optional<ColumnType>>
getDeclaredTypes(const CsvHeader &header, const CsvOptions &options);

/// The key of a field's metadata that says which value made the column text.
constexpr const char *kWhyText = "segfold.why_text";

/// Reads the rows to infer the types of `columns`. One with only nulls has the
/// null type. The others keep the type in the options, or are called text.
/// `poll` is called for each block, and may throw.
std::shared_ptr<arrow::Schema> inferSchema(CsvRows &rows,
                                           std::vector<int> columns,
                                           const CsvOptions &options,
                                           llvm::function_ref<void()> poll);

/// Returns the type that inference would give two files' columns together.
std::shared_ptr<arrow::DataType>
widenInferred(const std::shared_ptr<arrow::DataType> &first,
              const std::shared_ptr<arrow::DataType> &second);

} // namespace segfold

#endif // SEGFOLD_RUNTIME_CSVTYPES_H
