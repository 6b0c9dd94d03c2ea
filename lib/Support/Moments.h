// Recognizes dates and times as people and programs spell them.

#ifndef SEGFOLD_SUPPORT_MOMENTS_H
#define SEGFOLD_SUPPORT_MOMENTS_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace segfold {

/// A date, a time of day, or both.
struct Moment {
  bool hasDate = false, hasTime = false, hasZone = false;
  /// Since 1970 or since midnight; in UTC if it has a zone.
  int64_t seconds = 0;
  int64_t nanoseconds = 0;
  /// The seconds east of UTC, if it has a zone.
  int64_t offset = 0;
  /// Set if the syntax leaves its value open: the advice that settles it.
  const char *doubt = nullptr;
};

struct MomentSyntax {
  /// "dmy", "mdy", or empty if it is not known.
  llvm::StringRef dateOrder = "";
  /// In a query the year comes first, and a minute or a second may have one
  /// digit. In a file 1:5 is more likely a ratio.
  bool isLiteral = false;
};

std::optional<Moment> scanMoment(llvm::StringRef field,
                                 const MomentSyntax &syntax);

/// Reads `+HH`, `+HHMM` or `+HH:MM` as seconds east of UTC.
std::optional<int64_t> parseUtcOffset(llvm::StringRef text);

} // namespace segfold

#endif // SEGFOLD_SUPPORT_MOMENTS_H
