// Computes statistics from power sums and from moments.

#ifndef SEGFOLD_GROUPING_DEVIATIONS_H
#define SEGFOLD_GROUPING_DEVIATIONS_H

#include "Grouping/Groups.h"
#include "Program/Program.h"

namespace segfold {

/// Returns a `float64` for each group, which is null for one with no rows.
Data computeStatistics(const Grouping &grouping, const RuntimeColumn &column,
                       const Groups &groups, arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_GROUPING_DEVIATIONS_H
