// Merges a store's pending segments into its partition.

#ifndef SEGFOLD_STORE_COMPACT_H
#define SEGFOLD_STORE_COMPACT_H

#include "Store/Directory.h"
#include "segfold/Store.h"

namespace segfold {

/// Brings a store's views up to these contents, which the new partition is
/// about to hold.
using UpdateViews = std::function<void(const Directory &, Contents,
                                       const Scratch &, uint64_t memory)>;

/// Without `updateViews` they become stale.
CompactReport compactStore(const Directory &store,
                           const CompactOptions &options,
                           const UpdateViews &updateViews = nullptr);

} // namespace segfold

#endif // SEGFOLD_STORE_COMPACT_H
