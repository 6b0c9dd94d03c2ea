// A sample sort: bounds from a sample divide the rows into buckets, which are
// then sorted apart.

#include "Sorting/SortChunks.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Partitions.h"
#include "Sorting/Sort.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/type.h>

#include <numeric>

using namespace segfold;

namespace {
/// The rows get one more column and term, their first position. That keeps ties
/// in order, and lets the bounds divide even rows that are all equal.
class SampleSort {
public:
  /// The chunks of a bucket that is sorted again have their positions.
  SampleSort(HeldChunks chunks, bool hasPositions, Ordering order, size_t width,
             Workspace &workspace);

  HeldChunks run(uint64_t limit);

private:
  Chunk read(ItemRange range) const;
  Chunk sort(const Chunk &chunk, uint64_t limit) const;
  Chunk chooseBounds() const;
  PartitionReader divide();

  HeldChunks chunks;
  bool hasPositions;
  Ordering order;
  size_t width;
  Workspace &workspace;
  arrow::MemoryPool *pool;
  /// The position of each chunk's first row, and then the count of all.
  std::vector<uint64_t> starts = {0};
  uint64_t bytes = 0, taskRows;
  std::vector<ItemRange> tasks;
};
} // namespace

SampleSort::SampleSort(HeldChunks held, bool hasPositions, Ordering order,
                       size_t width, Workspace &workspace)
    : chunks(std::move(held)), hasPositions(hasPositions), order(order),
      width(width), workspace(workspace), pool(getPool(workspace.options)) {
  std::vector<uint64_t> sizes;
  for (const HeldChunk &chunk : chunks) {
    starts.push_back(starts.back() + sizes.emplace_back(chunk.getRows()));
    bytes += chunk.getBytes();
  }
  taskRows = countTaskRows(starts.back(), bytes, workspace);
  tasks = joinSmallItems(sizes, taskRows);
}

Chunk SampleSort::read(ItemRange range) const {
  std::vector<Chunk> parts;
  for (size_t chunk : llvm::seq(range.first, range.end))
    parts.push_back(chunks[chunk].read(pool));
  Chunk whole = concatenate(parts, pool);
  if (!hasPositions) {
    PooledArray<uint64_t> positions(whole.rows, pool);
    std::iota(positions.begin(), positions.end(), starts[range.first]);
    whole.columns.push_back(arrow::ArrayData::Make(
        arrow::uint64(), whole.rows, {nullptr, positions.buffer}, 0));
  }
  return whole;
}

/// Returns the order with a last term for the positions.
static std::vector<Subplan::Order> breakTies(Ordering order,
                                             const Chunk &chunk) {
  std::vector<Subplan::Order> total = order;
  total.push_back({static_cast<unsigned>(chunk.columns.size() - 1)});
  return total;
}

Chunk SampleSort::sort(const Chunk &chunk, uint64_t limit) const {
  Chunk shown = chunk;
  shown.columns.resize(width);
  return shown.take(sortRows(breakTies(order, chunk), chunk, limit, pool),
                    pool);
}

/// Returns at least one, and none that is the least of all rows.
Chunk SampleSort::chooseBounds() const {
  uint64_t wanted = std::clamp<uint64_t>(taskRows, 16, 32 * Partitions::kCount);
  uint64_t stride = std::max<uint64_t>(starts.back() / wanted, 1);
  std::vector<Chunk> samples(tasks.size());
  workspace.forEach(tasks.size(), [&](size_t task) {
    uint64_t first = starts[tasks[task].first], end = starts[tasks[task].end];
    std::vector<uint32_t> rows;
    for (uint64_t row = llvm::alignTo(first, stride); row < end; row += stride)
      rows.push_back(row - first);
    samples[task] = read(tasks[task]).take(rows, pool);
  });
  Chunk sample = concatenate(samples, pool);
  PooledArray<uint32_t> sorted =
      sortRows(breakTies(order, sample), sample, UINT64_MAX, pool);
  size_t buckets = std::min(Partitions::kCount, sorted.size());
  std::vector<uint32_t> bounds;
  for (size_t bucket = 1; bucket < buckets; ++bucket)
    bounds.push_back(sorted[bucket * sorted.size() / buckets]);
  return sample.take(bounds, pool);
}

PartitionReader SampleSort::divide() {
  Chunk bounds = chooseBounds();
  std::vector<Subplan::Order> total = breakTies(order, bounds);
  unsigned workers = workspace.countWorkers(tasks.size());
  std::vector<Partitions> buckets(workers, Partitions(workspace));
  workspace.forEach(tasks.size(), workers, [&](size_t task, unsigned worker) {
    Chunk chunk = read(tasks[task]);
    for (size_t done : llvm::seq(tasks[task].first, tasks[task].end))
      chunks[done] = {};
    buckets[worker].add(chunk.viewColumns(pool),
                        listRows(chunk.rows, nullptr, pool),
                        findBuckets(total, chunk, bounds, pool));
  });
  workspace.forEach(workers, [&](size_t worker) { buckets[worker].finish(); });
  return {std::move(buckets), workspace};
}

HeldChunks SampleSort::run(uint64_t limit) {
  ChunkList sorted(workspace);
  if (chunks.empty())
    return {};
  if (starts.back() <= std::max<uint64_t>(2 * taskRows, 2)) {
    sorted.add(0, sort(read({0, chunks.size()}), limit));
    return sorted.take();
  }

  PartitionReader buckets = divide();
  // What each task has left of the limit, for those that have any.
  std::vector<uint64_t> limits;
  for (size_t task = 0; task < buckets.countTasks() && limit; ++task) {
    limits.push_back(limit);
    limit -= std::min(limit, buckets.countRows(task));
  }
  workspace.forEach(limits.size(), [&](size_t task) {
    HeldChunks pieces;
    buckets.read(task, [&](Chunk chunk, bool isLast) {
      if (isLast && pieces.empty())
        sorted.add(task, sort(chunk, limits[task]));
      else
        pieces.emplace_back(std::move(chunk), workspace);
    });
    SampleSort again(std::move(pieces), /*hasPositions=*/true, order, width,
                     workspace);
    for (HeldChunk &chunk : again.run(limits[task]))
      sorted.add(task, std::move(chunk));
  });
  return sorted.take();
}

HeldChunks segfold::sortChunks(HeldChunks chunks, Ordering order,
                               uint64_t limit, size_t width,
                               Workspace &workspace) {
  return SampleSort(std::move(chunks), /*hasPositions=*/false, order, width,
                    workspace)
      .run(limit);
}
