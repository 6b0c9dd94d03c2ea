// Gives all batches of a column one dictionary.

#ifndef SEGFOLD_TABLES_SHARELABELS_H
#define SEGFOLD_TABLES_SHARELABELS_H

#include "Columns/Column.h"
#include "Support/Workspace.h"

namespace segfold {

/// Returns the batches as narrow codes into one array of their distinct values.
/// Those are in the order in which they first come, whatever the threads. The
/// result is allocated from `pool`.
std::vector<Column> shareLabels(llvm::ArrayRef<Column> batches,
                                const ColumnType &type, Workspace &workspace,
                                arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_TABLES_SHARELABELS_H
