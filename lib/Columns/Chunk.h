// Some rows of a table, and the ways to move them.

#ifndef SEGFOLD_COLUMNS_CHUNK_H
#define SEGFOLD_COLUMNS_CHUNK_H

#include "Columns/Rows.h"

namespace segfold {

class Workspace;

/// Its columns are in their plain layouts.
struct Chunk {
  /// Counts only what its rows take, though a slice keeps the whole alive.
  uint64_t countBytes() const;
  Chunk slice(int64_t first, int64_t count) const;
  Chunk take(RowNumbers numbers, arrow::MemoryPool *pool) const;
  std::vector<Column> viewColumns(arrow::MemoryPool *pool) const;

  int64_t rows = 0;
  std::vector<Data> columns = {};
};

/// Consecutive rows of a chunk.
struct ChunkSlice {
  const Chunk *chunk;
  int64_t first, rows;
};

/// These take at least one part. They copy nothing if it is one whole chunk.
/// With a workspace they use its threads.
Chunk concatenate(llvm::ArrayRef<ChunkSlice> slices, arrow::MemoryPool *pool,
                  Workspace *workspace = nullptr);
Chunk concatenate(llvm::ArrayRef<Chunk> chunks, arrow::MemoryPool *pool,
                  Workspace *workspace = nullptr);

/// A thread's task has about this many rows. Its arrays then fit the cache.
constexpr uint64_t kRowsPerTask = 1 << 15;

/// Consecutive items, by their numbers.
struct ItemRange {
  size_t first, end;
};

/// Joins small neighbours, up to `most` in all. Leaves out ranges of size 0.
std::vector<ItemRange> joinSmallItems(llvm::ArrayRef<uint64_t> sizes,
                                      uint64_t most);

} // namespace segfold

#endif // SEGFOLD_COLUMNS_CHUNK_H
