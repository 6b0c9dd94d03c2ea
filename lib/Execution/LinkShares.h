// Divides subplans' results that are too large to link in memory.

#ifndef SEGFOLD_EXECUTION_LINKSHARES_H
#define SEGFOLD_EXECUTION_LINKSHARES_H

#include "Execution/Execution.h"

namespace segfold {

/// One list of all a subplan's tables for each share of its first table's rows.
using TableShares = std::vector<std::vector<Snapshot>>;

/// If the first table is a result, and one of its columns links to results that
/// would not fit the memory, this divides them all by the hash of that key.
/// Otherwise there is one share. `bytes` has the size of each table that is a
/// result, and 0 for the others.
TableShares divideLinkedTables(const Execution &execution,
                               llvm::ArrayRef<Snapshot> tables,
                               llvm::ArrayRef<uint64_t> bytes);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_LINKSHARES_H
