// Divides groups by the hash of their labels, and merges each share.

#include "Grouping/Partitioner.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Hash.h"
#include "Grouping/Combine.h"

using namespace segfold;

/// Each depth takes the next byte of the hash from the top. The lower half is
/// left to the hash table of `combineGroups`.
constexpr unsigned kDeepest = 3;
/// Merging early costs about one part in so many more.
constexpr uint64_t kRepeatsToCompact = 8;

Partitioner::Partitioner(RecordType record, Workspace &workspace,
                         unsigned depth)
    : record(std::move(record)), workspace(workspace),
      pool(getPool(workspace.options)), depth(depth),
      partitions(std::in_place, workspace) {}

void Partitioner::add(const Groups &groups) {
  groups.forEachSlice(record.bytes, workspace,
                      [&](const Groups &slice) { addSlice(slice); });
}

void Partitioner::addSlice(const Groups &groups) {
  if (!groups.count)
    return;
  if (static_cast<uint64_t>(groups.count) >= kRowsPerTask / 2)
    return scatter(groups, /*mayCombine=*/true);
  pendingRows += groups.count;
  pendingBytes +=
      pending.emplace_back(groups.copy(record.bytes, pool)).countBytes();
  if (pendingRows >= kRowsPerTask || pendingBytes >= getWorkingBytes(workspace))
    flush();
}

void Partitioner::flush() {
  if (pending.empty())
    return;
  Chunk whole = concatenate(std::exchange(pending, {}), pool);
  pendingRows = pendingBytes = 0;
  scatter(Groups::view(whole, pool), /*mayCombine=*/true);
}

Partitions Partitioner::finish() {
  flush();
  partitions->finish();
  return std::move(*partitions);
}

void Partitioner::scatter(const Groups &groups, bool mayCombine) {
  PooledArray<uint32_t> all = listRows(groups.count, nullptr, pool);
  PooledArray<uint64_t> hashes = hashRows(groups.labels, all, pool);

  // A label that fills much of each batch would leave one thread its partition.
  std::array<size_t, 256> counts = {};
  for (size_t i = 0; i < hashes.size(); i += 16)
    counts[hashes[i] % counts.size()] += 16;
  if (mayCombine && *llvm::max_element(counts) > hashes.size() / 16)
    return scatter(
        combineGroups(groups.copy(record.bytes, pool), hashes, record, pool),
        /*mayCombine=*/false);

  rows += groups.count;
  distinct.add(hashes);
  partitions->add(groups.getColumns(record.bytes, pool), all,
                  getHashBytes(hashes, depth, pool));
}

//===----------------------------------------------------------------------===//
// Merging
//===----------------------------------------------------------------------===//

/// Merges a chunk at a time into the groups so far. If those outgrow the
/// thread's memory, they and the rest are partitioned again.
static void mergeTask(const PartitionReader &reader, size_t task,
                      unsigned depth, const RecordType &record,
                      Workspace &workspace, GroupParts::Consume consume) {
  arrow::MemoryPool *pool = getPool(workspace.options);
  std::vector<Chunk> merged;
  std::optional<Partitioner> finer;
  reader.read(task, [&](Chunk chunk, bool isLast) {
    if (finer)
      return finer->add(Groups::view(chunk, pool));
    merged.push_back(std::move(chunk));
    Chunk whole = concatenate(std::exchange(merged, {}), pool);
    Groups groups =
        combineGroups(whole,
                      hashRows(Groups::view(whole, pool).labels,
                               listRows(whole.rows, nullptr, pool), pool),
                      record, pool);
    if (isLast)
      return consume(groups);
    whole = groups.copy(record.bytes, pool);
    if (whole.countBytes() <= getWorkingBytes(workspace) / 2 ||
        depth == kDeepest)
      merged.push_back(std::move(whole));
    else
      finer.emplace(record, workspace, depth + 1).add(groups);
  });
  if (!finer)
    return;
  std::vector<Partitions> divided;
  divided.push_back(finer->finish());
  PartitionReader parts(std::move(divided), workspace);
  for (size_t part = 0; part < parts.countTasks(); ++part) {
    workspace.poll();
    mergeTask(parts, part, depth + 1, record, workspace, consume);
  }
}

std::optional<uint64_t> Partitioner::compact() {
  if (rows < kRepeatsToCompact * std::max(kRowsPerTask, compactedRows) ||
      rows < kRepeatsToCompact * distinct.estimate())
    return std::nullopt;
  std::vector<Partitions> old;
  old.push_back(finish());
  GroupParts merged = mergePartitions(std::move(old), record, workspace);
  partitions.emplace(workspace);
  rows = 0;
  for (size_t part = 0; part < merged.count; ++part) {
    workspace.poll();
    merged.read(part, [&](const Groups &groups) {
      scatter(groups, /*mayCombine=*/false);
    });
  }
  return compactedRows = rows;
}

GroupParts segfold::mergePartitions(std::vector<Partitions> all,
                                    const RecordType &record,
                                    Workspace &workspace) {
  auto reader = std::make_shared<PartitionReader>(std::move(all), workspace);
  return {
      reader->countTasks(), reader->countRows(),
      [reader, record, &workspace](size_t task, GroupParts::Consume consume) {
        mergeTask(*reader, task, 0, record, workspace, consume);
      }};
}
