// Divides groups by the hash of their labels, and merges each share.

#ifndef SEGFOLD_GROUPING_PARTITIONER_H
#define SEGFOLD_GROUPING_PARTITIONER_H

#include "Columns/Partitions.h"
#include "Grouping/DistinctSketch.h"
#include "Grouping/Groups.h"

namespace segfold {

/// One thread's groups, among which labels may repeat. The hash is the same on
/// all threads, so each partition can be merged with no regard to the others.
class Partitioner {
public:
  /// A partition that is too large to merge is divided at the next depth.
  Partitioner(RecordType record, Workspace &workspace, unsigned depth = 0);

  void add(const Groups &groups);
  /// Follows the last `add`.
  Partitions finish();

  /// Merges the groups if they have come several times each, so that their
  /// memory does not grow with the rows. It then returns how many there are.
  std::optional<uint64_t> compact();

private:
  void addSlice(const Groups &groups);
  void flush();
  void scatter(const Groups &groups, bool mayCombine);

  RecordType record;
  Workspace &workspace;
  arrow::MemoryPool *pool;
  unsigned depth;
  std::optional<Partitions> partitions;
  /// Too few for a run of their own.
  std::vector<Chunk> pending;
  uint64_t pendingRows = 0, pendingBytes = 0;
  uint64_t rows = 0;
  /// Those that the last `compact` left.
  uint64_t compactedRows = 0;
  DistinctSketch distinct;
};

/// Returns the groups of all threads' partitioners. The workspace outlives
/// them.
GroupParts mergePartitions(std::vector<Partitions> all,
                           const RecordType &record, Workspace &workspace);

} // namespace segfold

#endif // SEGFOLD_GROUPING_PARTITIONER_H
