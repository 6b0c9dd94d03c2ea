// Numbers the labels of a column on all threads.

#include "Tables/ShareLabels.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Hash.h"
#include "Columns/Partitions.h"
#include "Columns/Types.h"
#include "Grouping/Codebook.h"
#include "llvm/ADT/Sequence.h"

#include <arrow/array.h>
#include <arrow/array/util.h>

#include <numeric>

using namespace segfold;

/// Past this many labels, one hash table would miss the cache too often.
constexpr uint64_t kMostSharedLabels = 1 << 18;

namespace {
struct NumberedColumn {
  Data labels;
  /// For each batch.
  std::vector<std::vector<uint32_t>> codes;
};
} // namespace

static bool mayHaveNulls(const Column &batch) {
  return batch.values->getValidity() ||
         llvm::any_of(batch.codes, std::mem_fn(&Values::getValidity));
}

/// Each thread numbers consecutive batches, and the others then take on the
/// numbers of the first.
static std::optional<NumberedColumn>
numberFewLabels(llvm::ArrayRef<Column> batches, const ColumnType &type,
                Workspace &workspace, arrow::MemoryPool *pool) {
  NumberedColumn numbered;
  numbered.codes.resize(batches.size());
  size_t shares = workspace.countWorkers(batches.size() / 4);
  auto getShare = [&](size_t share) {
    return llvm::seq(share * batches.size() / shares,
                     (share + 1) * batches.size() / shares);
  };
  std::vector<std::optional<Codebook>> codebooks(shares);
  std::atomic<bool> hasMany = false;
  workspace.forEach(shares, [&](size_t share) {
    Codebook &own = codebooks[share].emplace(type, pool);
    own.alwaysHash();
    // Null would get its number with the first labels of its batch, or share.
    if (!share && llvm::any_of(batches, mayHaveNulls))
      own.encode({std::make_shared<Values>(
          check(arrow::MakeArrayOfNull(getArrowType(type), 1, pool))->data(),
          pool)});
    for (size_t batch : getShare(share)) {
      workspace.poll();
      if (hasMany)
        return;
      numbered.codes[batch] = own.getCodes(own.encode(batches[batch]));
      if (own.countHashed() > kMostSharedLabels)
        hasMany = true;
    }
  });
  if (hasMany)
    return std::nullopt;

  Codebook &all = *codebooks[0];
  std::vector<std::vector<uint32_t>> maps(shares);
  for (size_t share = 1; share < shares; ++share)
    maps[share] = all.getCodes(all.encode(
        {std::make_shared<Values>(codebooks[share]->getLabels(), pool)}));
  if (all.countHashed() > kMostSharedLabels)
    return std::nullopt;
  for (size_t share = 1; share < shares; ++share)
    workspace.forEach(getShare(share).size(), [&](size_t batch) {
      for (uint32_t &code : numbered.codes[*getShare(share).begin() + batch])
        code = maps[share][code];
    });
  numbered.labels = copyArray(*all.getLabels(), pool);
  return numbered;
}

/// Divides the labels by their hash, each with its place: its batch in the
/// upper half, and its row in the lower.
static PartitionReader partitionLabels(llvm::ArrayRef<Column> batches,
                                       Workspace &workspace) {
  arrow::MemoryPool *pool = getPool(workspace.options);
  unsigned workers = workspace.countWorkers(batches.size());
  std::vector<Partitions> all(workers, Partitions(workspace));
  workspace.forEach(
      batches.size(), workers, [&](size_t batch, unsigned worker) {
        int64_t count = batches[batch].getRows()->getLength();
        PooledArray<uint32_t> rows = listRows(count, nullptr, pool);
        PooledArray<uint64_t> places(count, pool);
        std::iota(places.begin(), places.end(), batch << 32);
        Data data = arrow::ArrayData::Make(arrow::uint64(), count,
                                           {nullptr, places.buffer}, 0);
        all[worker].add(
            {batches[batch], {std::make_shared<Values>(data, pool)}}, rows,
            getHashBytes(hashRows(batches[batch], rows, pool), 0, pool));
      });
  workspace.forEach(workers, [&](size_t worker) { all[worker].finish(); });
  return {std::move(all), workspace};
}

/// Returns for each batch, for each row, the first place that has its label.
static std::vector<PooledArray<uint64_t>>
findFirstPlaces(llvm::ArrayRef<Column> batches, const ColumnType &type,
                Workspace &workspace) {
  arrow::MemoryPool *pool = getPool(workspace.options);
  std::vector<PooledArray<uint64_t>> firsts;
  for (const Column &batch : batches)
    firsts.emplace_back(batch.getRows()->getLength(), pool);
  PartitionReader reader = partitionLabels(batches, workspace);
  workspace.forEach(reader.countTasks(), [&](size_t task) {
    LabelSet own(getArrowType(type), pool);
    std::vector<std::pair<Data, Data>> placesAndNumbers;
    reader.read(task, [&](const Chunk &chunk, bool) {
      placesAndNumbers.emplace_back(chunk.columns[1],
                                    own.insert(Values(chunk.columns[0], pool)));
    });
    auto forEachRow = [&](auto visit) {
      for (const auto &[places, numbers] : placesAndNumbers)
        for (auto [place, number] : llvm::zip_equal(
                 llvm::ArrayRef(places->GetValues<uint64_t>(1), places->length),
                 llvm::ArrayRef(numbers->GetValues<uint32_t>(1),
                                numbers->length)))
          visit(place, number);
    };
    std::vector<uint64_t> least(own.size(), UINT64_MAX);
    forEachRow([&](uint64_t place, uint32_t number) {
      least[number] = std::min(least[number], place);
    });
    forEachRow([&](uint64_t place, uint32_t number) {
      firsts[place >> 32][static_cast<uint32_t>(place)] = least[number];
    });
  });
  return firsts;
}

static NumberedColumn numberManyLabels(llvm::ArrayRef<Column> batches,
                                       const ColumnType &type,
                                       Workspace &workspace,
                                       arrow::MemoryPool *pool) {
  std::vector<PooledArray<uint64_t>> firsts =
      findFirstPlaces(batches, type, workspace);
  // Each batch counts the labels that it is the first to have.
  std::vector<Chunk> labels(batches.size());
  std::vector<std::vector<uint32_t>> ranks(batches.size());
  workspace.forEach(batches.size(), [&](size_t batch) {
    std::vector<uint32_t> rows(firsts[batch].size() + 1);
    ranks[batch].resize(firsts[batch].size());
    uint32_t count = 0;
    for (auto [row, first] : llvm::enumerate(firsts[batch])) {
      rows[ranks[batch][row] = count] = row;
      count += first == (batch << 32 | row);
    }
    labels[batch] = {count,
                     {takeRows(batches[batch], {rows.data(), count}, pool)}};
  });
  std::vector<int64_t> starts = {0};
  for (const Chunk &own : labels)
    starts.push_back(starts.back() + own.rows);
  if (starts.back() > INT32_MAX)
    fail(ErrorCode::Limit, "expected fewer than 2^31 distinct keys in a table "
                           "that keeps its codes");

  NumberedColumn numbered{concatenate(labels, pool, &workspace).columns[0], {}};
  labels.clear();
  numbered.codes.resize(batches.size());
  workspace.forEach(batches.size(), [&](size_t batch) {
    PooledArray<uint64_t> own = std::exchange(firsts[batch], {});
    numbered.codes[batch].resize(own.size());
    llvm::transform(own, numbered.codes[batch].begin(), [&](uint64_t first) {
      return starts[first >> 32] +
             ranks[first >> 32][static_cast<uint32_t>(first)];
    });
  });
  return numbered;
}

std::vector<Column> segfold::shareLabels(llvm::ArrayRef<Column> batches,
                                         const ColumnType &type,
                                         Workspace &workspace,
                                         arrow::MemoryPool *pool) {
  std::optional<NumberedColumn> few =
      numberFewLabels(batches, type, workspace, pool);
  NumberedColumn numbered =
      few ? std::move(*few) : numberManyLabels(batches, type, workspace, pool);
  auto labels = std::make_shared<Values>(numbered.labels, pool);
  labels->isWholeDictionary = true;

  int64_t count = labels->getLength();
  auto narrow = count <= 1 << 8    ? arrow::uint8()
                : count <= 1 << 16 ? arrow::uint16()
                                   : arrow::uint32();
  std::vector<Column> shared(batches.size());
  workspace.forEach(batches.size(), [&](size_t batch) {
    std::vector<uint32_t> wide = std::move(numbered.codes[batch]);
    auto rows = std::ssize(wide);
    BufferPtr codes = allocateBytes(rows * narrow->byte_width(), pool);
    visitWord(narrow->byte_width(), [&]<typename Code>(Code) {
      llvm::copy(wide, codes->mutable_data_as<Code>());
    });
    shared[batch] = {
        labels,
        {std::make_shared<Values>(
            arrow::ArrayData::Make(narrow, rows, {nullptr, codes}, 0),
            Range{0, count - 1}, pool)}};
  });
  return shared;
}
