// Brings the batches of a column together.

#ifndef SEGFOLD_TABLES_CONCATENATE_H
#define SEGFOLD_TABLES_CONCATENATE_H

#include "Columns/Column.h"
#include "llvm/ADT/ArrayRef.h"

namespace segfold {

/// Returns the batches as narrow codes into one array of their distinct values.
std::vector<Column> shareLabels(llvm::ArrayRef<Column> batches,
                                const ColumnType &type,
                                arrow::MemoryPool *pool);

/// Gives batches of integers or codes the range of them all, and lanes as
/// narrow as that allows. Other batches stay as they are.
void shareRange(llvm::MutableArrayRef<Column> batches);

/// Returns the batches as one column. It has codes if any of them has.
Column concatenate(llvm::ArrayRef<Column> batches, const ColumnType &type,
                   arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_TABLES_CONCATENATE_H
