// Merges raw slots through a map to each coarser set of keys.

#include "Grouping/RollUp.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Grouping/GroupTable.h"
#include "Support/Cancellation.h"
#include "llvm/ADT/Sequence.h"

#include <arrow/api.h>
#include <arrow/array/concatenate.h>

#include <map>

using namespace segfold;

using llvm::ArrayRef;
using KeySet = std::vector<unsigned>;

static Groups mergeInto(const KeySet &set, const KeySet &finer,
                        const Groups &groups, ArrayRef<ColumnType> keys,
                        const RecordType &record, const RunOptions &options) {
  std::vector<ColumnType> types;
  Groups relabeled{groups.count, {}, groups.records};
  for (unsigned key : set) {
    types.push_back(keys[key]);
    relabeled.labels.push_back(
        groups.labels[llvm::find(finer, key) - finer.begin()]);
  }
  GroupTable table(types, record, getPool(options), options.groupMemory);
  table.merge(relabeled);
  return table.take();
}

/// Each set comes from the fewest groups that have all its keys.
static std::map<KeySet, Groups> mergeEachSet(const Groups &finest,
                                             ArrayRef<ColumnType> keys,
                                             std::vector<KeySet> sets,
                                             const RecordType &record,
                                             const RunOptions &options) {
  auto positions = llvm::seq<unsigned>(keys.size());
  KeySet all(positions.begin(), positions.end());
  std::map<KeySet, Groups> merged = {{all, finest}};
  std::ranges::stable_sort(sets, std::greater(), &KeySet::size);
  uint64_t total = 0;
  for (const KeySet &set : sets) {
    Progress(options).add(0);
    if (!merged.contains(set)) {
      const auto *finer = &*merged.find(all);
      for (const auto &other : merged)
        if (other.second.count < finer->second.count &&
            std::ranges::includes(other.first, set))
          finer = &other;
      merged[set] =
          mergeInto(set, finer->first, finer->second, keys, record, options);
    }
    total += merged[set].count;
    // The result has a label of about a word for each key, null or not.
    if (total * (record.bytes + 8 * (keys.size() + 1)) > options.groupMemory)
      fail(ErrorCode::Limit,
           "the grouping sets need more than {0} MiB: they have at least {1} "
           "groups",
           options.groupMemory >> 20, total);
  }
  return merged;
}

Groups segfold::rollUp(const Groups &finest, ArrayRef<ColumnType> keys,
                       ArrayRef<KeySet> sets, const RecordType &record,
                       const RunOptions &options) {
  arrow::MemoryPool *pool = getPool(options);
  std::map<KeySet, Groups> merged =
      mergeEachSet(finest, keys, sets, record, options);
  Groups all;
  arrow::BufferVector records;
  std::vector<arrow::ArrayVector> labels(keys.size() + 1);
  for (auto [number, set] : llvm::enumerate(sets)) {
    const Groups &groups = merged.at(set);
    all.count += groups.count;
    records.push_back(
        arrow::SliceBuffer(groups.records, 0, groups.count * record.bytes));
    for (auto [key, type] : llvm::enumerate(keys))
      if (auto place = llvm::find(set, key); place != set.end())
        labels[key].push_back(
            arrow::MakeArray(groups.labels[place - set.begin()]));
      else
        labels[key].push_back(check(
            arrow::MakeArrayOfNull(getArrowType(type), groups.count, pool)));
    labels.back().push_back(check(arrow::MakeArrayFromScalar(
        arrow::Int64Scalar(static_cast<int64_t>(number)), groups.count, pool)));
  }
  all.records = check(arrow::ConcatenateBuffers(records, pool));
  for (const arrow::ArrayVector &parts : labels)
    all.labels.push_back(check(arrow::Concatenate(parts, pool))->data());
  return all;
}
