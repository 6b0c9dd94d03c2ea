// Folds a fact table's rows on several threads.

#ifndef SEGFOLD_RUNTIME_FOLD_H
#define SEGFOLD_RUNTIME_FOLD_H

#include "Runtime/Coverage.h"
#include "Runtime/Execution.h"

namespace segfold {

struct Folded {
  Groups groups;
  Coverage coverage;
};

/// Folds the table's rows in `extent`, or all of them.
Folded foldTable(const Execution &execution, RecordFunctions functions,
                 const Snapshot &table, std::optional<Extent> extent);

} // namespace segfold

#endif // SEGFOLD_RUNTIME_FOLD_H
