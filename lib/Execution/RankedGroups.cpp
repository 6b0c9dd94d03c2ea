// Turns lists of values into the groups of a subplan that has a ranked key.

#include "Execution/RankedGroups.h"

#include "Grouping/WordList.h"
#include "Sorting/OrderedWords.h"
#include "Sorting/RankSelector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace segfold;

namespace {
/// Makes chunks of groups, for some lists.
class RankedWriter {
public:
  RankedWriter(const Execution &execution, const Groups &lists)
      : execution(execution), lists(lists) {}

  /// Adds `count` rows of a list, with this value or with null.
  void add(uint32_t list, std::optional<uint64_t> word, uint64_t count) {
    owners.push_back(list);
    words.push_back(word.value_or(0));
    areValid.push_back(word.has_value());
    counts.push_back(count);
    if (owners.size() == kRowsPerTask)
      flush();
  }
  void flush();

  HeldChunks chunks;

private:
  const Execution &execution;
  const Groups &lists;
  std::vector<uint32_t> owners;
  std::vector<uint64_t> words, counts;
  std::vector<uint8_t> areValid;
};

using WriteValues =
    llvm::function_ref<void(RankedWriter &, RankSelector &, uint32_t list,
                            RankSelector::Blocks, uint64_t count)>;
} // namespace

void RankedWriter::flush() {
  if (owners.empty())
    return;
  const Grouping &grouping = *execution.subplan.grouping;
  arrow::MemoryPool *pool = execution.pool;
  PooledArray<uint32_t> codes(owners.size(), pool);
  llvm::copy(owners, codes.begin());
  Groups groups{.labels = lists.labels, .records = arrow::Buffer::Wrap(counts)};
  groups.pickLabels(codes, pool);
  Data values = fromOrderedWords(
      words,
      generateBits(groups.count, pool,
                   [&](size_t i) { return areValid[i] != 0; }),
      execution.subplan.getKeyTypes()[*grouping.rankedKey], pool);
  groups.labels.insert(groups.labels.begin() + *grouping.rankedKey,
                       {std::make_shared<Values>(values, pool)});
  groups.forEachSlice(
      grouping.recordBytes, execution.workspace, [&](const Groups &slice) {
        chunks.emplace_back(slice.copy(grouping.recordBytes, pool),
                            execution.workspace);
      });
  owners.clear();
  words.clear();
  areValid.clear();
  counts.clear();
  execution.workspace.poll();
}

/// A part may have few lists and most of the rows, so threads share it too.
static HeldChunks writeLists(const Execution &execution, GroupParts parts,
                             WriteValues write) {
  Workspace &workspace = execution.workspace;
  ChunkList all(workspace);
  auto writePart = [&](const Groups &groups) {
    llvm::ArrayRef lists(groups.records->data_as<WordList>(), groups.count);
    std::vector<ItemRange> tasks = joinSmallItems(
        llvm::map_to_vector(lists, std::mem_fn(&WordList::countRows)),
        8 * kRowsPerTask);
    workspace.forEach(tasks.size(), [&](size_t task) {
      RankedWriter writer(execution, groups);
      RankSelector selector;
      llvm::SmallVector<llvm::ArrayRef<uint64_t>> blocks;
      for (size_t list : llvm::seq(tasks[task].first, tasks[task].end)) {
        blocks.clear();
        lists[list].listBlocks(blocks);
        uint64_t count = 0;
        for (llvm::ArrayRef<uint64_t> block : blocks)
          count += block.size();
        if (count)
          write(writer, selector, list, blocks, count);
        if (uint64_t nulls = lists[list].countRows() - count)
          writer.add(list, std::nullopt, nulls);
      }
      writer.flush();
      for (HeldChunk &chunk : writer.chunks)
        all.add(0, std::move(chunk));
    });
  };
  if (parts.count == 1)
    parts.read(0, writePart);
  else
    workspace.forEach(parts.count,
                      [&](size_t part) { parts.read(part, writePart); });
  return all.take();
}

HeldChunks segfold::listAllValues(const Execution &execution,
                                  GroupParts lists) {
  auto write = [](RankedWriter &writer, RankSelector &, uint32_t list,
                  RankSelector::Blocks blocks, uint64_t) {
    for (llvm::ArrayRef<uint64_t> block : blocks)
      for (uint64_t word : block)
        writer.add(list, word, 1);
  };
  return writeLists(execution, std::move(lists), write);
}

HeldChunks segfold::selectValues(const Execution &execution, GroupParts lists) {
  std::vector<const RuntimeColumn *> quantiles =
      execution.subplan.getSummaries();
  auto write = [&](RankedWriter &writer, RankSelector &selector, uint32_t list,
                   RankSelector::Blocks blocks, uint64_t count) {
    llvm::SmallVector<uint64_t, 8> ranks;
    for (const RuntimeColumn *quantile : quantiles)
      llvm::append_range(ranks, QuantilePlace(quantile->summary->kind,
                                              quantile->fraction, count)
                                    .positions);
    llvm::sort(ranks);
    ranks.erase(llvm::unique(ranks), ranks.end());
    llvm::SmallVector<uint64_t, 8> words = ranks;
    selector.select(blocks, count, words);
    ranks.back() = count - 1;
    uint64_t passed = 0;
    for (auto [rank, word] : llvm::zip_equal(ranks, words))
      writer.add(list, word, rank + 1 - std::exchange(passed, rank + 1));
  };
  return writeLists(execution, std::move(lists), write);
}
