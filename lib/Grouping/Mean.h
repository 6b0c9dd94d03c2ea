// Divides exact sums by counts.

#ifndef SEGFOLD_GROUPING_MEAN_H
#define SEGFOLD_GROUPING_MEAN_H

#include "Grouping/Groups.h"
#include "Program/Program.h"

namespace segfold {

/// Returns for each group the `float64` that is nearest to the exact quotient.
Data computeMeans(const Grouping &grouping, const RuntimeColumn &mean,
                  const Groups &groups, arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_GROUPING_MEAN_H
