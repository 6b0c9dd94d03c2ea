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

/// Reads the rows to infer the types of `columns`. One with only nulls has the
/// null type. The others keep the type in the options, or are called text.
std::shared_ptr<arrow::Schema>
inferSchema(CsvRows &rows, std::vector<int> columns, const CsvOptions &options);

/// Returns the type that inference would give two files' columns together.
std::shared_ptr<arrow::DataType>
widenInferred(const std::shared_ptr<arrow::DataType> &first,
              const std::shared_ptr<arrow::DataType> &second);

} // namespace segfold

#endif // SEGFOLD_RUNTIME_CSVTYPES_H
