// Numbers the labels of a column on all threads.

#include "Tables/ShareLabels.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Hash.h"
#include "Columns/Partitions.h"
#include "Columns/Types.h"
#include "Grouping/Codebook.h"
#include "llvm/ADT/Sequence.h"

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
  for (size_t share = 1; share < shares; ++share)
    workspace.forEach(getShare(share).size(), [&](size_t batch) {
      for (uint32_t &code : numbered.codes[*getShare(share).begin() + batch])
        code = maps[share][code];
    });
  numbered.labels = copyArray(*all.getLabels(), pool);
  return numbered;
}

/// Divides the labels by their hash, each with its batch and its row.
static PartitionReader partitionLabels(llvm::ArrayRef<Column> batches,
                                       Workspace &workspace) {
  arrow::MemoryPool *pool = getPool(workspace.options);
  unsigned workers = workspace.countWorkers(batches.size());
  std::vector<Partitions> all(workers, Partitions(workspace));
  workspace.forEach(
      batches.size(), workers, [&](size_t batch, unsigned worker) {
        int64_t count = batches[batch].getRows()->getLength();
        Scratch<uint32_t> rows = listRows(count, nullptr, pool);
        Scratch<uint64_t> places(count, pool);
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

static NumberedColumn numberManyLabels(llvm::ArrayRef<Column> batches,
                                       const ColumnType &type,
                                       Workspace &workspace,
                                       arrow::MemoryPool *pool) {
  NumberedColumn numbered;
  numbered.codes.resize(batches.size());
  workspace.forEach(batches.size(), [&](size_t batch) {
    numbered.codes[batch].resize(batches[batch].getRows()->getLength());
  });
  PartitionReader reader = partitionLabels(batches, workspace);
  std::mutex mutex;
  std::vector<Chunk> labels;
  uint64_t count = 0;
  workspace.forEach(reader.countTasks(), [&](size_t task) {
    LabelSet own(getArrowType(type), pool);
    std::vector<std::pair<Data, Data>> placesAndCodes;
    reader.read(task, [&](const Chunk &chunk, bool) {
      placesAndCodes.emplace_back(chunk.columns[1],
                                  own.insert(Values(chunk.columns[0], pool)));
    });
    Chunk found{own.size(), {copyArray(*own.getLabels(), pool)}};
    std::unique_lock lock(mutex);
    labels.push_back(std::move(found));
    uint64_t first = std::exchange(count, count + own.size());
    if (count > INT32_MAX)
      fail(ErrorCode::Limit, "expected fewer than 2^31 distinct keys in a "
                             "table that keeps its codes");
    lock.unlock();
    for (const auto &[places, codes] : placesAndCodes)
      for (auto [place, code] : llvm::zip_equal(
               llvm::ArrayRef(places->GetValues<uint64_t>(1), places->length),
               llvm::ArrayRef(codes->GetValues<uint32_t>(1), codes->length)))
        numbered.codes[place >> 32][static_cast<uint32_t>(place)] =
            first + code;
  });
  numbered.labels = concatenate(labels, pool, &workspace).columns[0];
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
