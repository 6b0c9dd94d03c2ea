// Reads all of a table's rows, on several threads.

#ifndef SEGFOLD_EXECUTION_READTABLE_H
#define SEGFOLD_EXECUTION_READTABLE_H

#include "Support/Workspace.h"
#include "Tables/TableImpl.h"

namespace segfold {

/// Pieces are numbered in the table's order, across its sources. One thread
/// reads all the batches of a piece. `worker` is below the workspace's threads.
void readTable(
    const Snapshot &table, const ScanRequest &scan, Workspace &workspace,
    llvm::function_ref<void(size_t piece, unsigned worker, Batch)> consume);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_READTABLE_H
