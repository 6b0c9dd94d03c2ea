// Folds a fact table's rows on several threads.

#ifndef SEGFOLD_EXECUTION_SCAN_H
#define SEGFOLD_EXECUTION_SCAN_H

#include "Execution/Execution.h"
#include "Tables/Coverage.h"

namespace segfold {

struct Folded {
  Groups groups;
  Coverage coverage;
};

/// Folds the table's rows in `extent`, or all of them.
Folded foldTable(const Execution &execution, RecordFunctions functions,
                 const Snapshot &table, std::optional<Extent> extent);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_SCAN_H
