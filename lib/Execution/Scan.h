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

using SkippedRows = std::map<Skip, uint64_t>;

struct Folded {
  /// One for each target.
  std::vector<GroupParts> groups;
  Coverage coverage;
  SkippedRows skipped;
};

/// Folds the table's rows in `extent`, or all of them, on several threads. The
/// targets have the same workspace, and outlive the groups.
Folded scanTable(llvm::ArrayRef<ScanTarget> targets, const Snapshot &table,
                 std::optional<Extent> extent);

/// What is known of a scan before it runs.
struct ScanPreview {
  std::vector<std::string> columns;
  uint64_t sources = 0, excludedSources = 0;
  /// Unknown for text files.
  std::optional<uint64_t> rows = 0;
  SkippedRows skipped;
  /// For each target, how it folded the first batch that was not skipped.
  std::vector<std::string> strategies;
};

/// Reads footers, page indexes and one batch.
ScanPreview previewScan(llvm::ArrayRef<ScanTarget> targets,
                        const Snapshot &table);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_SCAN_H
