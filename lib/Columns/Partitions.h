// Rows divided among numbered partitions, in memory or on disk.

#ifndef SEGFOLD_COLUMNS_PARTITIONS_H
#define SEGFOLD_COLUMNS_PARTITIONS_H

#include "Columns/HeldChunk.h"

#include <array>

namespace segfold {

/// One thread's rows. Each batch is kept as a run, sorted by partition. When
/// the workspace is full, each partition's part of all runs goes to a file.
class Partitions {
public:
  static constexpr size_t kCount = 256;

  explicit Partitions(Workspace &workspace) : workspace(workspace) {}

  /// Adds some rows of the columns, each to its entry of `partitions`.
  void add(llvm::ArrayRef<Column> columns, RowNumbers rows,
           llvm::ArrayRef<uint8_t> partitions);
  /// Follows the last `add`.
  void finish();

private:
  friend class PartitionReader;

  struct Run {
    Chunk chunk;
    /// Where each partition starts, and the last ends.
    std::array<uint32_t, kCount + 1> starts;
    uint64_t bytes;
    Workspace::Reservation reservation;
  };

  void spill();

  Workspace &workspace;
  std::vector<Run> runs;
  uint64_t runBytes = 0;
  /// Of each partition, in memory and on disk.
  std::array<uint64_t, kCount> rows = {};
  Workspace::SpillFile file;
  /// By partition, once there is a file.
  std::vector<HeldChunks> spilled;
};

/// Reads the partitions of several threads as one, in tasks that any threads
/// may share. A task is a partition, or a few small ones in their order.
class PartitionReader {
public:
  /// All are finished.
  PartitionReader(std::vector<Partitions> all, Workspace &workspace);

  size_t countTasks() const { return tasks.size(); }
  uint64_t countRows() const;
  uint64_t countRows(size_t task) const;

  /// Gives a task's rows in no order, and in chunks of about `getWorkingBytes`.
  void read(size_t task,
            llvm::function_ref<void(Chunk, bool isLast)> consume) const;

private:
  std::vector<Partitions> all;
  Workspace &workspace;
  std::array<uint64_t, Partitions::kCount> sizes = {};
  std::vector<ItemRange> tasks;
};

} // namespace segfold

#endif // SEGFOLD_COLUMNS_PARTITIONS_H
