// The sets of types that functions and folds take.

#ifndef SEGFOLD_PROGRAM_TYPECLASS_H
#define SEGFOLD_PROGRAM_TYPECLASS_H

#include "Support/ColumnType.h"

namespace segfold {

enum class TypeClass {
  Bool,
  Integer,
  Float,
  /// Integers and decimals.
  Exact,
  /// Integers, floats and decimals.
  Number,
  /// Numbers, dates, times, timestamps and durations.
  Ordered,
  /// All but text and bytes.
  FixedWidth,
  /// Dates and timestamps.
  Calendar,
  /// Those, and times of day.
  Temporal,
  Text,
  /// Text and binary.
  Bytes,
  /// All but Booleans.
  Lane,
  Any,
};

bool belongsTo(const ColumnType &type, TypeClass typeClass);

/// Returns words such as "a date or a timestamp".
llvm::StringRef describe(TypeClass typeClass);

} // namespace segfold

#endif // SEGFOLD_PROGRAM_TYPECLASS_H
