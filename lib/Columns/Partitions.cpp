// Rows divided among numbered partitions, in memory or on disk.

#include "Columns/Partitions.h"

#include "Columns/ArrowErrors.h"
#include "llvm/ADT/STLExtras.h"

#include <deque>
#include <numeric>

using namespace segfold;

void Partitions::add(llvm::ArrayRef<Column> columns, RowNumbers numbers,
                     llvm::ArrayRef<uint8_t> partitions) {
  arrow::MemoryPool *pool = getPool(workspace.options);
  std::array<uint32_t, kCount> next = {};
  for (uint8_t partition : partitions)
    ++next[partition];
  Run run{{static_cast<int64_t>(numbers.size())}, {}, 0, nullptr};
  for (size_t partition = 0; partition < kCount; ++partition) {
    rows[partition] += next[partition];
    run.starts[partition + 1] = run.starts[partition] + next[partition];
    next[partition] = run.starts[partition];
  }
  PooledArray<uint32_t> order(numbers.size(), pool);
  uint32_t *sorted = order.data();
  for (size_t i = 0; i < numbers.size(); ++i)
    sorted[next[partitions[i]]++] = numbers[i];
  for (const Column &column : columns)
    run.chunk.columns.push_back(takeRows(column, order, pool));

  run.bytes = run.chunk.countBytes();
  run.reservation = workspace.reserve(run.bytes);
  runBytes += run.bytes;
  runs.push_back(std::move(run));
  // Tiny pieces would be slow to write and to read.
  if (workspace.isFull() && runBytes >= workspace.getThreadShare() / 4)
    spill();
}

void Partitions::finish() {
  // One that has spilled leaves its memory to the steps that follow.
  if (!runs.empty() && (file || workspace.isFull()))
    spill();
}

void Partitions::spill() {
  arrow::MemoryPool *pool = getPool(workspace.options);
  if (!file)
    file = workspace.createSpillFile();
  spilled.resize(kCount);
  std::shared_ptr<arrow::Schema> schema = describeColumns(runs[0].chunk);
  for (size_t partition = 0; partition < kCount; ++partition) {
    workspace.poll();
    std::vector<ChunkSlice> slices;
    uint64_t bytes = 0;
    for (const Run &run : runs) {
      uint32_t first = run.starts[partition];
      if (uint32_t count = run.starts[partition + 1] - first) {
        slices.push_back({&run.chunk, first, count});
        bytes += run.bytes * count / run.chunk.rows;
      }
      if (!slices.empty() &&
          (&run == &runs.back() || bytes >= getWorkingBytes(workspace))) {
        spilled[partition].emplace_back(concatenate(slices, pool), file, schema,
                                        pool);
        slices.clear();
        bytes = 0;
      }
    }
  }
  runs.clear();
  runBytes = 0;
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

PartitionReader::PartitionReader(std::vector<Partitions> parts,
                                 Workspace &workspace)
    : all(std::move(parts)), workspace(workspace) {
  uint64_t bytes = 0;
  for (const Partitions &own : all) {
    for (auto [total, size] : llvm::zip_equal(sizes, own.rows))
      total += size;
    bytes += own.runBytes;
    for (const HeldChunks &pieces : own.spilled)
      for (const HeldChunk &piece : pieces)
        bytes += piece.getBytes();
  }
  tasks = joinSmallItems(sizes, countTaskRows(countRows(), bytes, workspace));
}

uint64_t PartitionReader::countRows() const {
  return std::reduce(sizes.begin(), sizes.end());
}

uint64_t PartitionReader::countRows(size_t task) const {
  return std::reduce(sizes.begin() + tasks[task].first,
                     sizes.begin() + tasks[task].end);
}

void PartitionReader::read(
    size_t task, llvm::function_ref<void(Chunk, bool)> consume) const {
  arrow::MemoryPool *pool = getPool(workspace.options);
  auto [first, end] = tasks[task];
  std::vector<ChunkSlice> slices;
  std::deque<Chunk> loaded;
  uint64_t bytes = 0;
  auto flush = [&](bool isLast) {
    Chunk whole = concatenate(slices, pool);
    slices.clear();
    loaded.clear();
    bytes = 0;
    consume(std::move(whole), isLast);
  };
  auto makeRoom = [&](uint64_t more) {
    if (!slices.empty() && bytes + more > getWorkingBytes(workspace)) {
      workspace.poll();
      flush(/*isLast=*/false);
    }
    bytes += more;
  };
  for (const Partitions &own : all) {
    for (size_t partition = first; own.file && partition < end; ++partition)
      for (const HeldChunk &piece : own.spilled[partition]) {
        makeRoom(piece.getBytes());
        slices.push_back(
            {&loaded.emplace_back(piece.read(pool)), 0, piece.getRows()});
      }
    for (const Partitions::Run &run : own.runs)
      if (uint32_t count = run.starts[end] - run.starts[first]) {
        makeRoom(run.bytes * count / run.chunk.rows);
        slices.push_back({&run.chunk, run.starts[first], count});
      }
  }
  flush(/*isLast=*/true);
}
