// Finds out whether a table could be the joined side of a join.

#ifndef SEGFOLD_EXECUTION_KEYPROBE_H
#define SEGFOLD_EXECUTION_KEYPROBE_H

#include "Tables/TableImpl.h"

namespace segfold {

/// Whether two of about the first `mostRows` rows have the same values in these
/// columns, with no null. It stops at the first that do. Keys that outgrow the
/// memory budget count as repeating, since they could not be joined either.
bool repeatsKey(const Snapshot &table, std::vector<ColumnRequest> columns,
                uint64_t mostRows, const RunOptions &options);

/// Tells large tables from small ones, without reading their rows.
uint64_t estimateRows(const Snapshot &table);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_KEYPROBE_H
