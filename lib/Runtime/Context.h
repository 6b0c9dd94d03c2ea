// The context that a table plan's compiled entry passes to the runtime.

#ifndef SEGFOLD_RUNTIME_CONTEXT_H
#define SEGFOLD_RUNTIME_CONTEXT_H

#include "Runtime/Fold.h"

struct segfold_rt_context {
  /// Calls `entry`, and returns what it folded or throws what stopped it.
  segfold::Folded run(segfold_rt_entry_fn entry);

  segfold::Execution &execution;
  /// One for each of the plan's tables. An unused one has no sources.
  std::vector<segfold::Snapshot> tables;
  std::optional<segfold::Extent> extent;

  segfold::Folded folded = {};
  std::exception_ptr error = nullptr;
};

#endif // SEGFOLD_RUNTIME_CONTEXT_H
