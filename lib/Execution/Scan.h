// Folds a table's rows into several groupings, in one traversal.

#ifndef SEGFOLD_EXECUTION_SCAN_H
#define SEGFOLD_EXECUTION_SCAN_H

#include "Execution/Execution.h"
#include "Tables/Coverage.h"

namespace segfold {

/// A subplan that is ready to fold its first table.
struct ScanTarget {
  const Execution *execution;
  RecordType record;
};

struct Folded {
  /// One for each target.
  std::vector<Groups> groups;
  Coverage coverage;
};

/// Folds the table's rows in `extent`, or all of them, on several threads. The
/// targets have the same options.
Folded scanTable(llvm::ArrayRef<ScanTarget> targets, const Snapshot &table,
                 std::optional<Extent> extent);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_SCAN_H
