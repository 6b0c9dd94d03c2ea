// Relates Arrow's types and fields to segfold's.

#ifndef SEGFOLD_COLUMNS_TYPES_H
#define SEGFOLD_COLUMNS_TYPES_H

#include "Support/ColumnType.h"

#include <arrow/type_fwd.h>

namespace segfold {

/// Looks through the types that only encode or annotate another.
const arrow::DataType &getValueType(const arrow::DataType &type);

/// Returns what a type's values mean, or nothing for one that no plan can use.
/// A column of the null type reads as `int32`.
std::optional<ColumnType> getColumnType(const arrow::DataType &type);

/// Returns the plain layout of a type. Bytes have 64-bit offsets in it.
std::shared_ptr<arrow::DataType> getArrowType(const ColumnType &type);

/// Returns the type that both convert to, where a table's files disagree. If
/// there is none it returns the first, and reading the other file fails.
std::shared_ptr<arrow::DataType>
widen(const std::shared_ptr<arrow::DataType> &first,
      const std::shared_ptr<arrow::DataType> &second);

/// Converts values that are not encoded to `type`, if none of them changes.
/// Otherwise it throws `SchemaMismatch`, as a message about `subject`.
std::shared_ptr<arrow::Array>
castExactly(std::shared_ptr<arrow::Array> values,
            const std::shared_ptr<arrow::DataType> &type,
            std::string_view subject, arrow::MemoryPool *pool);

/// Finds a field by its name, or else by its name in any letter case. Throws
/// `NotFound`, with the nearest name, as a message about `subject`.
int findField(const arrow::Schema &schema, llvm::StringRef name,
              std::string_view subject);

} // namespace segfold

#endif // SEGFOLD_COLUMNS_TYPES_H
