// Reads the text of intervals.

#ifndef SEGFOLD_SQL_INTERVALS_H
#define SEGFOLD_SQL_INTERVALS_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace segfold::sql {

/// Months and days vary in length, so each is counted apart.
struct CalendarInterval {
  /// Adds a multiple of another. Returns false past 1000 years in any part,
  /// within which no later sum or product leaves 64 bits.
  bool add(int64_t factor, const CalendarInterval &other);

  int64_t months = 0, days = 0, microseconds = 0;
};

constexpr int64_t kSecondsPerDay = 86'400;
constexpr int64_t kMicrosecondsPerDay = kSecondsPerDay * 1'000'000;

bool isIntervalUnit(llvm::StringRef word);

/// Reads whole amounts with units, such as "1 day 12 hours".
std::optional<CalendarInterval> parseInterval(llvm::StringRef text);

} // namespace segfold::sql

#endif // SEGFOLD_SQL_INTERVALS_H
