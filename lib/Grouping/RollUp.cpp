// Merges raw slots into each coarser set of keys.

#include "Grouping/RollUp.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Grouping/Gather.h"
#include "llvm/ADT/Sequence.h"

#include <arrow/api.h>

#include <map>

using namespace segfold;

using llvm::ArrayRef;
using KeySet = std::vector<unsigned>;

namespace {
struct MergedSet {
  explicit MergedSet(HeldChunks held)
      : chunks(std::move(held)), groups(countRows(chunks)) {}

  HeldChunks chunks;
  uint64_t groups;
};

/// Some of one set's groups.
struct SetPiece {
  KeySet set;
  int64_t number;
  HeldChunk chunk;
};
} // namespace

static MergedSet mergeInto(const KeySet &set, const KeySet &finer,
                           const HeldChunks &chunks, ArrayRef<ColumnType> keys,
                           const RecordType &record, Workspace &workspace) {
  std::vector<ColumnType> types;
  for (unsigned key : set)
    types.push_back(keys[key]);
  arrow::MemoryPool *pool = getPool(workspace.options);
  auto relabel = [&](size_t part, GroupParts::Consume consume) {
    Groups groups = Groups::view(chunks[part].read(pool), pool);
    std::vector<Column> all = std::exchange(groups.labels, {});
    for (unsigned key : set)
      groups.labels.push_back(all[llvm::find(finer, key) - finer.begin()]);
    consume(groups);
  };
  GroupParts input{chunks.size(), countRows(chunks), relabel};
  return MergedSet(holdGroups(mergeGroups(input, types, record, workspace),
                              record.bytes, workspace));
}

/// Each set comes from the fewest groups that have all its keys.
static std::map<KeySet, MergedSet> mergeEachSet(GroupParts finest,
                                                ArrayRef<ColumnType> keys,
                                                std::vector<KeySet> sets,
                                                const RecordType &record,
                                                Workspace &workspace) {
  auto positions = llvm::seq<unsigned>(keys.size());
  KeySet all(positions.begin(), positions.end());
  std::map<KeySet, MergedSet> merged;
  merged.emplace(all, holdGroups(std::move(finest), record.bytes, workspace));
  std::ranges::stable_sort(sets, std::greater(), &KeySet::size);
  uint64_t total = 0, limit = workspace.options.groupMemory;
  for (const KeySet &set : sets) {
    workspace.poll();
    if (!merged.contains(set)) {
      const auto *finer = &*merged.find(all);
      for (const auto &other : merged)
        if (other.second.groups < finer->second.groups &&
            std::ranges::includes(other.first, set))
          finer = &other;
      merged.emplace(set, mergeInto(set, finer->first, finer->second.chunks,
                                    keys, record, workspace));
    }
    total += merged.at(set).groups;
    // The result has a label of about a word for each key, null or not.
    if (total * (record.bytes + 8 * (keys.size() + 1)) > limit)
      fail(ErrorCode::Limit,
           "the grouping sets need more than {0} MiB: they have at least {1} "
           "groups",
           limit >> 20, total);
  }
  return merged;
}

/// Gives the groups null labels for the keys that they lack, and the number.
static Chunk readWithAllKeys(const SetPiece &piece, ArrayRef<ColumnType> keys,
                             arrow::MemoryPool *pool) {
  Chunk own = piece.chunk.read(pool), all{own.rows};
  for (auto [key, type] : llvm::enumerate(keys))
    if (auto place = llvm::find(piece.set, key); place != piece.set.end())
      all.columns.push_back(own.columns[place - piece.set.begin()]);
    else
      all.columns.push_back(
          check(arrow::MakeArrayOfNull(getArrowType(type), own.rows, pool))
              ->data());
  all.columns.push_back(
      check(arrow::MakeArrayFromScalar(arrow::Int64Scalar(piece.number),
                                       own.rows, pool))
          ->data());
  all.columns.push_back(own.columns.back());
  return all;
}

GroupParts segfold::rollUp(GroupParts finest, ArrayRef<ColumnType> keys,
                           ArrayRef<KeySet> sets, const RecordType &record,
                           Workspace &workspace) {
  std::map<KeySet, MergedSet> merged =
      mergeEachSet(std::move(finest), keys, sets, record, workspace);
  std::vector<SetPiece> pieces;
  std::vector<uint64_t> bytes;
  uint64_t groups = 0;
  for (auto [number, set] : llvm::enumerate(sets))
    for (const HeldChunk &chunk : merged.at(set).chunks) {
      pieces.push_back({set, static_cast<int64_t>(number), chunk});
      bytes.push_back(chunk.getBytes() + 8 * keys.size() * chunk.getRows());
      groups += chunk.getRows();
    }
  std::vector<ItemRange> parts = joinSmallItems(
      bytes, std::min<uint64_t>(getWorkingBytes(workspace), 2 << 20));
  size_t count = parts.size();
  return {count, groups,
          [pieces = std::move(pieces), parts = std::move(parts),
           keys = keys.vec(), pool = getPool(workspace.options)](
              size_t part, GroupParts::Consume consume) {
            std::vector<Chunk> chunks;
            for (size_t piece : llvm::seq(parts[part].first, parts[part].end))
              chunks.push_back(readWithAllKeys(pieces[piece], keys, pool));
            consume(Groups::view(concatenate(chunks, pool), pool));
          }};
}
