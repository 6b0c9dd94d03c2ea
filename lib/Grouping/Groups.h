// Raw results, apart from any codebook.

#ifndef SEGFOLD_GROUPING_GROUPS_H
#define SEGFOLD_GROUPING_GROUPS_H

#include "Columns/HeldChunk.h"
#include "segfold-c/Runtime.h"

#include <functional>

namespace segfold {

/// Some groups that exist. A plan with no key has exactly one.
struct Groups {
  /// The chunk has a column for each key, and then one of records.
  static Groups view(const Chunk &chunk, arrow::MemoryPool *pool);
  /// Returns the columns of such a chunk, and copies nothing.
  std::vector<Column> getColumns(unsigned recordBytes,
                                 arrow::MemoryPool *pool) const;
  Chunk copy(unsigned recordBytes, arrow::MemoryPool *pool) const;
  /// Leaves the labels only these of their rows. The records stay as they are.
  void pickLabels(const PooledArray<uint32_t> &rows, arrow::MemoryPool *pool);
  /// Gives them in slices whose copies fit a thread's memory.
  void forEachSlice(unsigned recordBytes, const Workspace &workspace,
                    llvm::function_ref<void(const Groups &)> consume) const;

  int64_t count = 0;
  /// For each key. They often have codes into labels that are borrowed, so
  /// that only those are copied which a result shows.
  std::vector<Column> labels;
  /// A record of slots for each group.
  BufferPtr records;
};

/// All of a grouping's groups, in parts that threads can work on apart. Reading
/// a part may be what merges it, so each is read once.
struct GroupParts {
  /// The groups are valid until it returns.
  using Consume = llvm::function_ref<void(const Groups &)>;

  /// The chunks are as for `Groups::view`.
  static GroupParts view(HeldChunks chunks, arrow::MemoryPool *pool);

  size_t count = 0;
  /// There are no more groups than this in all.
  uint64_t mostGroups = 0;
  std::function<void(size_t part, Consume)> read;
};

/// Reads all parts, into chunks that can be read again.
HeldChunks holdGroups(GroupParts parts, unsigned recordBytes,
                      Workspace &workspace);

/// All that a table of groups needs to know of one grouping's records.
struct RecordType {
  /// Returns the numbers of those of so many records whose groups exist.
  PooledArray<uint32_t> listGroups(const uint8_t *records, size_t count,
                                   arrow::MemoryPool *pool) const;
  /// Copies the records with these numbers, which ascend.
  BufferPtr take(const uint8_t *records, RowNumbers numbers,
                 arrow::MemoryPool *pool) const;
  /// Returns the records of so many empty groups.
  BufferPtr allocate(size_t count, arrow::MemoryPool *pool) const;

  unsigned bytes;
  /// Where the count lies that tells which groups exist.
  unsigned countOffset;
  std::function<std::remove_pointer_t<segfold_rt_seed_fn>> seed;
  std::function<std::remove_pointer_t<segfold_rt_merge_fn>> merge;
};

} // namespace segfold

#endif // SEGFOLD_GROUPING_GROUPS_H
