// Tells the files that a state has kept from those that have their names now.

#ifndef SEGFOLD_STATE_KEPTFILES_H
#define SEGFOLD_STATE_KEPTFILES_H

#include "Tables/Coverage.h"

namespace segfold {

/// Returns a state's coverage as a refresh of these sources should see it.
/// `columns` are those that will be read.
///
/// - A file that had vanished keeps its rows apart from a new one of its name.
/// - If the refresh `keeps` rows, a file that was renamed has its new name, so
///   that it does not count twice. One that is gone is marked as vanished.
Coverage followFiles(const Coverage &coverage,
                     llvm::ArrayRef<SourcePtr> sources, bool keeps,
                     llvm::ArrayRef<std::string> columns, Source::Poll poll);

} // namespace segfold

#endif // SEGFOLD_STATE_KEPTFILES_H
