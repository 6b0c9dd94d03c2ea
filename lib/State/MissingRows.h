// Works out what a state lacks of a table.

#ifndef SEGFOLD_STATE_MISSINGROWS_H
#define SEGFOLD_STATE_MISSINGROWS_H

#include "Tables/Coverage.h"

namespace segfold {

struct MissingRows {
  /// The sources of which the state has no row, and those of which it has some.
  std::vector<SourcePtr> lacking, seen;
  /// The rows that it lacks of the second.
  std::vector<std::pair<SourcePtr, Extent>> gaps;
  /// A state cannot forget rows. If these are any, all must be folded again.
  std::vector<std::string> reasons;
};

/// Throws `NotFound` if the state covers a source that the table lacks.
MissingRows findMissingRows(const Coverage &coverage,
                            llvm::ArrayRef<SourcePtr> sources);

} // namespace segfold

#endif // SEGFOLD_STATE_MISSINGROWS_H
