// Reads all of a table's rows, on several threads.

#ifndef SEGFOLD_EXECUTION_READTABLE_H
#define SEGFOLD_EXECUTION_READTABLE_H

#include "Support/Workspace.h"
#include "Tables/TableImpl.h"

namespace segfold {

/// Pieces are numbered in the table's order, across its sources. One thread
/// reads all the batches of a piece. `worker` is below the workspace's threads.
void readTable(
    const Snapshot &table, std::vector<ColumnRequest> columns,
    Workspace &workspace,
    llvm::function_ref<void(size_t piece, unsigned worker, Batch)> consume);

struct LoadedTable {
  Batch rows;
  Workspace::Reservation reservation;
};

/// Returns all rows as one batch. Throws `Limit`, as a message about the table
/// `name`, if they do not fit the memory budget.
LoadedTable loadTable(const Snapshot &table, std::string_view name,
                      const std::vector<ColumnRequest> &columns,
                      Workspace &workspace);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_READTABLE_H
