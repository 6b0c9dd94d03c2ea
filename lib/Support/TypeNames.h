// Reads the names that people give to types.

#ifndef SEGFOLD_SUPPORT_TYPENAMES_H
#define SEGFOLD_SUPPORT_TYPENAMES_H

#include "Support/ColumnType.h"

namespace segfold {

/// A few names mean different types in the two places.
enum class TypeSyntax {
  /// DuckDB's names, in a cast.
  Sql,
  /// Those of segfold, SQL and Arrow, in an option such as `--type`.
  Option,
};

/// Reads a name such as "BIGINT" or "decimal(9, 2)", in any letter case.
std::optional<ColumnType> parseTypeName(llvm::StringRef name,
                                        TypeSyntax syntax);

/// Returns DuckDB's name for a type, such as "BIGINT".
std::string getSqlTypeName(const ColumnType &type);

} // namespace segfold

#endif // SEGFOLD_SUPPORT_TYPENAMES_H
