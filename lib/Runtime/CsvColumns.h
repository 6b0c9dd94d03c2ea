// Converts the fields of a CSV column to values of a type.

#ifndef SEGFOLD_RUNTIME_CSVCOLUMNS_H
#define SEGFOLD_RUNTIME_CSVCOLUMNS_H

#include "Runtime/CsvRows.h"
#include "Support/ColumnType.h"

namespace segfold {

/// Converts a column of the current block. Only floats are ever rounded: any
/// other value that `type` cannot hold is an error. So are leading zeros in a
/// number that `isForStore`, which would lose them for good.
std::shared_ptr<arrow::Array> convertColumn(const CsvRows &rows, int column,
                                            const ColumnType &type,
                                            bool isForStore,
                                            const CsvOptions &options,
                                            arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_RUNTIME_CSVCOLUMNS_H
