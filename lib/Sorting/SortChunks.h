// Orders more rows than one thread should, or than memory holds.

#ifndef SEGFOLD_SORTING_SORTCHUNKS_H
#define SEGFOLD_SORTING_SORTCHUNKS_H

#include "Columns/HeldChunk.h"
#include "Sorting/SortWords.h"

namespace segfold {

/// Returns the first `limit` rows in order, with their first `width` columns.
/// Ties stay as they are.
HeldChunks sortChunks(HeldChunks chunks, Ordering order, uint64_t limit,
                      size_t width, Workspace &workspace);

} // namespace segfold

#endif // SEGFOLD_SORTING_SORTCHUNKS_H
