// The statistics that power sums and moments give.

#ifndef SEGFOLD_PROGRAM_STATISTICS_H
#define SEGFOLD_PROGRAM_STATISTICS_H

#include "llvm/ADT/StringRef.h"

#include <array>
#include <optional>

namespace segfold {

/// Of at least one row, with one operand or two.
struct Deviations {
  double count = 0;
  /// The sums of the squared deviations from their means, and of the products
  /// of those.
  std::array<double, 2> squares = {};
  double products = 0;
  /// Of the line that explains the first operand by the second, if there is
  /// one.
  double intercept = 0;
};

struct Statistic {
  /// Plans and state files hold it, so it never changes.
  llvm::StringLiteral name;
  /// Its other names in SQL, with spaces between them.
  llvm::StringLiteral synonyms = "";
  unsigned operands;
  std::optional<double> (*compute)(const Deviations &);
};

/// Returns the statistic with this name or synonym, or null.
const Statistic *findStatistic(llvm::StringRef name);

} // namespace segfold

#endif // SEGFOLD_PROGRAM_STATISTICS_H
