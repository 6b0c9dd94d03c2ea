// Brings the batches of a column together.

#ifndef SEGFOLD_TABLES_CONCATENATE_H
#define SEGFOLD_TABLES_CONCATENATE_H

#include "Columns/Column.h"
#include "Formats/ScanRequest.h"
#include "Support/Workspace.h"

namespace segfold {

/// Gives batches of integers or codes the range of them all, and lanes as
/// narrow as that allows. Other batches stay as they are.
void shareRange(llvm::MutableArrayRef<Column> batches);

/// Returns the batches as one column. It has codes if it is text to group by,
/// or if the batches have few labels.
Column concatenate(llvm::ArrayRef<Column> batches, const ColumnRequest &request,
                   Workspace &workspace, arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_TABLES_CONCATENATE_H
