// Rows that wait for a later step, in memory or on disk.

#ifndef SEGFOLD_COLUMNS_HELDCHUNK_H
#define SEGFOLD_COLUMNS_HELDCHUNK_H

#include "Columns/Chunk.h"
#include "Support/Workspace.h"

#include <map>

namespace segfold {

/// Copies share the rows, and any number of threads may read them. It may
/// outlive its workspace.
class HeldChunk {
public:
  HeldChunk() = default;
  /// Keeps the rows in memory, unless the workspace is full.
  HeldChunk(Chunk chunk, Workspace &workspace);
  /// Writes the rows to `file`. `schema` is that of `describeColumns`.
  HeldChunk(const Chunk &chunk, Workspace::SpillFile file,
            std::shared_ptr<arrow::Schema> schema, arrow::MemoryPool *pool);

  Chunk read(arrow::MemoryPool *pool) const;

  bool isSpilled() const { return file != nullptr; }
  int64_t getRows() const { return chunk.rows; }
  /// As `Chunk::countBytes`, wherever it is.
  uint64_t getBytes() const { return bytes; }

private:
  /// It has no columns if it is on disk.
  Chunk chunk;
  uint64_t bytes = 0;
  Workspace::Reservation reservation;

  Workspace::SpillFile file;
  std::shared_ptr<arrow::Schema> schema;
  uint64_t offset = 0, storedBytes = 0;
};

/// The rows of a table, in order. No chunk is empty.
using HeldChunks = std::vector<HeldChunk>;

uint64_t countRows(const HeldChunks &chunks);
/// Returns the rows in one chunk if they are few, and otherwise as they are.
HeldChunks joinIfSmall(HeldChunks chunks, Workspace &workspace);

/// Returns the size of a chunk that a thread has the memory to sort or merge.
uint64_t getWorkingBytes(const Workspace &workspace);
/// Returns how many of these rows make a task: half of such a chunk at most.
uint64_t countTaskRows(uint64_t rows, uint64_t bytes,
                       const Workspace &workspace);

/// Returns how many of these rows to copy at a time. Codes can stand for far
/// more text than a batch holds.
size_t countRowsToCopy(llvm::ArrayRef<Column> columns, RowNumbers rows,
                       const Workspace &workspace);

/// Returns the types of a chunk's columns, with no names.
std::shared_ptr<arrow::Schema> describeColumns(const Chunk &chunk);

/// Gathers the chunks that several threads make from numbered parts.
class ChunkList {
public:
  explicit ChunkList(Workspace &workspace) : workspace(workspace) {}

  /// One thread adds all the chunks of a part, in their order.
  void add(size_t part, Chunk chunk);
  void add(size_t part, HeldChunk chunk);
  /// Returns the chunks in the order of their parts.
  HeldChunks take();

private:
  Workspace &workspace;
  std::mutex mutex;
  std::multimap<size_t, HeldChunk> chunks;
};

} // namespace segfold

#endif // SEGFOLD_COLUMNS_HELDCHUNK_H
