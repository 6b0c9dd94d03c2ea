// Merges a store's pending segments into its partition.

#ifndef SEGFOLD_STORE_COMPACT_H
#define SEGFOLD_STORE_COMPACT_H

#include "Store/Directory.h"
#include "segfold/Store.h"

namespace segfold {

CompactReport compactStore(const Directory &store,
                           const CompactOptions &options);

} // namespace segfold

#endif // SEGFOLD_STORE_COMPACT_H
