// Folds a fact table's rows on several threads.

#ifndef SEGFOLD_RUNTIME_FOLD_H
#define SEGFOLD_RUNTIME_FOLD_H

#include "Runtime/Execution.h"

namespace segfold {

/// The rows of one source that a fold read.
struct SourceRead {
  SourceIdentity source;
  /// All that the source has.
  uint64_t rows = 0;
  Extent folded;
};

struct Folded {
  Groups groups;
  std::vector<SourceRead> sources;
};

/// Folds the table's rows in `extent`, or all of them.
Folded foldTable(const Execution &execution, RecordFunctions functions,
                 const Snapshot &table, std::optional<Extent> extent);

} // namespace segfold

#endif // SEGFOLD_RUNTIME_FOLD_H
