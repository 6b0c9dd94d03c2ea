// Divides exact sums by counts.

#ifndef SEGFOLD_RUNTIME_MEAN_H
#define SEGFOLD_RUNTIME_MEAN_H

#include "Runtime/Groups.h"
#include "Support/Program.h"

namespace segfold {

/// Returns for each group the `float64` that is nearest to the exact quotient.
Data computeMeans(const Program &program, const Supply &mean,
                  const Groups &groups, arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_RUNTIME_MEAN_H
