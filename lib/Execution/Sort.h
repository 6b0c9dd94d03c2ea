// Orders rows as SQL does.

#ifndef SEGFOLD_EXECUTION_SORT_H
#define SEGFOLD_EXECUTION_SORT_H

#include "Columns/Column.h"
#include "Program/Program.h"

namespace segfold {

/// Returns the rows' numbers in order. There is a column for each term.
Data sortRows(llvm::ArrayRef<Subplan::Order> order,
              llvm::ArrayRef<Data> columns, arrow::MemoryPool *pool);

Data takeRows(const Data &column, const Data &rows, arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_SORT_H
