// The context that a table plan's compiled entry passes to the runtime.

#ifndef SEGFOLD_EXECUTION_CONTEXT_H
#define SEGFOLD_EXECUTION_CONTEXT_H

#include "JIT/TableCompiler.h"
#include "Store/Compact.h"
#include "segfold/RunOptions.h"
#include "segfold/Table.h"

struct segfold_rt_context {
  /// Calls `entry`, and throws what stopped it.
  void run(segfold_rt_entry_fn entry);

  const segfold::Program &program;
  const segfold::RunOptions &options;
  /// Finds one of the plan's tables.
  llvm::function_ref<segfold::Table(unsigned)> findTable;
  const segfold::UpdateViews &updateViews;
  /// Is called after any compaction. Sources that were open before it would
  /// keep it from cleaning up.
  llvm::function_ref<void(segfold_rt_seed_fn, segfold_rt_merge_fn)> fold;

  std::exception_ptr error = nullptr;
};

namespace segfold {

/// Returns the process's compiler of table plans, whose entries call this
/// runtime.
TableCompiler &getTableCompiler();

} // namespace segfold

#endif // SEGFOLD_EXECUTION_CONTEXT_H
