// Reads the text of literals.

#ifndef SEGFOLD_SQL_LITERALS_H
#define SEGFOLD_SQL_LITERALS_H

#include "Support/ColumnType.h"

namespace segfold::sql {

/// Months and days vary in length, so each is counted apart.
struct Interval {
  int64_t months = 0, days = 0, microseconds = 0;
};

struct Moment {
  /// Since 1970-01-01 on the wall clock, or since midnight.
  __int128 nanoseconds = 0;
  /// Seconds east of UTC, if the text says.
  std::optional<int64_t> offset;
};

constexpr int64_t kSecondsPerDay = 86'400;
constexpr int64_t kMicrosecondsPerDay = kSecondsPerDay * 1'000'000;

bool isIntervalUnit(llvm::StringRef word);

/// Reads whole amounts with units, such as "1 day 12 hours".
std::optional<Interval> parseInterval(llvm::StringRef text);

/// Reads a date, which a time and an offset may follow.
std::optional<Moment> parseTimestamp(llvm::StringRef text);
std::optional<Moment> parseTime(llvm::StringRef text);

/// Reads a type's name and parameters, such as "decimal" and "9, 2".
std::optional<ColumnType> parseType(llvm::StringRef name,
                                    llvm::StringRef parameters);

} // namespace segfold::sql

#endif // SEGFOLD_SQL_LITERALS_H
