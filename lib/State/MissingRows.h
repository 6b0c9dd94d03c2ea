// Works out what a state lacks of a table.

#ifndef SEGFOLD_STATE_MISSINGROWS_H
#define SEGFOLD_STATE_MISSINGROWS_H

#include "Tables/Coverage.h"

namespace segfold {

struct MissingRows {
  /// The sources of which the state has no row, and those of which it has some.
  std::vector<SourcePtr> lacking, seen;
  /// The rows that it lacks of the second: ones that an extent left out, or
  /// ones at the end of a file that has grown.
  std::vector<std::pair<SourcePtr, Extent>> gaps;
  std::vector<std::pair<SourcePtr, TextPosition>> tails;
  /// A state cannot forget rows. If these are any, all must be folded again.
  std::vector<std::string> reasons;
  /// The names of the sources that have rows in the state, and that the table
  /// lacks.
  std::vector<std::string> vanished;
};

/// `columns` are those that will be read.
MissingRows findMissingRows(const Coverage &coverage,
                            llvm::ArrayRef<SourcePtr> sources,
                            llvm::ArrayRef<std::string> columns = {},
                            Source::Poll poll = nullptr);

} // namespace segfold

#endif // SEGFOLD_STATE_MISSINGROWS_H
