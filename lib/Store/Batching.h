// Decides which segments are sorted together, and by which method.

#ifndef SEGFOLD_STORE_BATCHING_H
#define SEGFOLD_STORE_BATCHING_H

#include "segfold/Store.h"

namespace segfold {

/// Throws if the options contradict each other, or lie outside their limits.
void checkOptions(const CompactOptions &options);

/// Forms batches greedily, from segments that come in append order.
class Batcher {
public:
  explicit Batcher(const CompactOptions &options) : options(options) {}

  struct Place {
    /// A segment that goes by column is a batch of its own.
    bool startsBatch, isByColumn;
  };
  Place place(const Segment &segment);

private:
  const CompactOptions &options;
  /// What the batch holds that may still grow.
  uint64_t segments = 0, total = 0;
};

} // namespace segfold

#endif // SEGFOLD_STORE_BATCHING_H
