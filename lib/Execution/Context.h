// The context that a table plan's compiled entry passes to the runtime.

#ifndef SEGFOLD_EXECUTION_CONTEXT_H
#define SEGFOLD_EXECUTION_CONTEXT_H

#include "Execution/Scan.h"

struct segfold_rt_context {
  /// Calls `entry`, and returns what it folded or throws what stopped it.
  segfold::Folded run(segfold_rt_entry_fn entry);

  segfold::Execution &execution;
  /// Finds one of the plan's tables.
  std::function<segfold::Table(unsigned)> findTable;
  /// Gives the sources of each table, and none for an unused one. It is called
  /// after any compaction, which they would keep from cleaning up.
  std::function<std::vector<segfold::Snapshot>()> findSources;
  std::optional<segfold::Extent> extent;

  segfold::Folded folded = {};
  std::exception_ptr error = nullptr;
};

#endif // SEGFOLD_EXECUTION_CONTEXT_H
