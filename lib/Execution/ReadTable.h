// Reads all of a table's rows, on several threads.

#ifndef SEGFOLD_EXECUTION_READTABLE_H
#define SEGFOLD_EXECUTION_READTABLE_H

#include "Support/Workspace.h"
#include "Tables/TableImpl.h"

namespace segfold {

/// Pieces are numbered in the table's order, across its sources. One thread
/// reads all the batches of a piece. `worker` is below the workspace's threads.
/// Once `consume` returns false, its piece ends, and no other starts.
void readTable(
    const Snapshot &table, ScanRequest scan, Workspace &workspace,
    llvm::function_ref<bool(size_t piece, unsigned worker, Batch)> consume);

/// Returns the most that one joined table may take. No budget is too small for
/// what a thread's batches take anyway.
inline uint64_t getJoinedTableBytes(const Workspace &workspace) {
  return std::max<uint64_t>(workspace.getBudget(), 64 << 20);
}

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
