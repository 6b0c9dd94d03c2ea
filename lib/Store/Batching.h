// Decides which segments are sorted together, and by which method.

#ifndef SEGFOLD_STORE_BATCHING_H
#define SEGFOLD_STORE_BATCHING_H

#include "segfold/Store.h"

namespace segfold {

/// Consecutive segments, from `first` up to `end`.
struct SegmentBatch {
  size_t first, end;
  bool isByColumn;
};

/// Throws if the options contradict each other, or lie outside their limits.
void checkOptions(const CompactOptions &options);

/// Batches are greedy, in append order.
std::vector<SegmentBatch> formBatches(const std::vector<Segment> &segments,
                                      const CompactOptions &options);

} // namespace segfold

#endif // SEGFOLD_STORE_BATCHING_H
