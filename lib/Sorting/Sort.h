// Orders rows in memory as SQL does.

#ifndef SEGFOLD_SORTING_SORT_H
#define SEGFOLD_SORTING_SORT_H

#include "Sorting/SortWords.h"

namespace segfold {

/// Returns the first `limit` of the rows in order. Ties stay as they are, and
/// the rows past the limit are not sorted.
PooledArray<uint32_t> sortRows(Ordering order, GetColumn getColumn,
                               RowNumbers rows, uint64_t limit,
                               arrow::MemoryPool *pool);
/// Likewise for all rows of a chunk, whose columns the terms number.
PooledArray<uint32_t> sortRows(Ordering order, const Chunk &chunk,
                               uint64_t limit, arrow::MemoryPool *pool);

/// Returns for each row how many of the `bounds` come before it or tie with it.
/// They are sorted, and fewer than 256.
PooledArray<uint8_t> findBuckets(Ordering order, const Chunk &chunk,
                                 const Chunk &bounds, arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_SORTING_SORT_H
