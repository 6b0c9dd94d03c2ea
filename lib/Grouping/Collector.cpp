// Chooses between a table and partitions, batch by batch.

#include "Grouping/Collector.h"

#include "Columns/ArrowErrors.h"
#include "Grouping/TableReader.h"

#include <arrow/util/bitmap_ops.h>

using namespace segfold;

/// Past this many entries a hash table misses the cache so often that
/// partitioning is faster.
constexpr uint64_t kCachedEntries = 1 << 17;
/// So many rows repay a record of an array, which each thread seeds and merges.
constexpr double kRowsPerCode = 2;
/// Groups are numbered in 31 bits, and a table may double.
constexpr uint64_t kMostEntries = 1 << 29;

Collector::Collector(std::vector<ColumnType> keys, RecordType record,
                     Workspace &workspace, size_t sharers)
    : keyTypes(std::move(keys)), record(std::move(record)),
      workspace(workspace), pool(getPool(workspace.options)),
      // While a table doubles, it takes three times its size.
      tableBytes(workspace.getThreadShare() / 3 / sharers),
      mostCodes(std::min(tableBytes, workspace.options.groupMemory) /
                this->record.bytes / 2),
      freeEntries(kCachedEntries) {
  startTable();
}

void Collector::startTable() {
  table = std::make_unique<GroupTable>(keyTypes, record, pool, mostCodes);
  windowRows = windowEntries = 0;
}

void Collector::partitionTable() {
  if (!partitioner)
    partitioner.emplace(record, workspace);
  TableReader reader(*table);
  for (size_t slice = 0; slice < reader.countSlices(); ++slice) {
    workspace.poll();
    partitioner->add(reader.read(slice));
  }
  table.reset();
}

Partitions Collector::takePartitions() {
  if (table)
    partitionTable();
  return partitioner->finish();
}

//===----------------------------------------------------------------------===//
// Batches
//===----------------------------------------------------------------------===//

/// Leaves the labels only these of their rows.
static void pickLabels(Groups &groups, const Scratch<uint32_t> &rows,
                       arrow::MemoryPool *pool) {
  groups.count = static_cast<int64_t>(rows.size());
  for (Column &key : groups.labels)
    key.codes.insert(key.codes.begin(), viewAsCodes(rows, pool));
}

GroupTable::Addressing
Collector::findOrCreateGroups(llvm::ArrayRef<Column> keys,
                              const uint8_t *selected) {
  if (keys.empty())
    return {};
  int64_t rows = keys[0].getRows()->getLength();
  batchRows =
      selected ? arrow::internal::CountSetBits(selected, 0, rows) : rows;
  if (table) {
    // A table hashes all of a dictionary, unless that would overfill it.
    llvm::SmallVector<Column, 6> bounded(keys);
    for (Column &key : bounded)
      if (int64_t labels = key.values->getLength();
          labels > rows && static_cast<uint64_t>(labels) > mostCodes / 4)
        key = {std::make_shared<Values>(
            takeRows(key, listRows(rows, nullptr, pool), pool), pool)};
    return table->findOrCreateGroups(bounded, selected);
  }

  passing = {rows, keys.vec(),
             record.allocate(std::max<uint64_t>(batchRows, 1), pool)};
  Scratch<uint32_t> listed = listRows(rows, selected, pool);
  if (listed.size() == static_cast<size_t>(rows))
    return GroupTable::Addressing::of({viewAsCodes(listed, pool)});
  pickLabels(passing, listed, pool);
  Scratch<uint32_t> numbers(rows, pool);
  llvm::fill(numbers, 0);
  for (auto [number, row] : llvm::enumerate(listed))
    numbers[row] = number;
  return GroupTable::Addressing::of({viewAsCodes(numbers, pool)});
}

std::vector<uint32_t>
Collector::getNumbers(const GroupTable::Addressing &addressing) const {
  if (table)
    return table->getNumbers(addressing);
  const arrow::ArrayData &numbers = *addressing.keys[0].column.values->data;
  return llvm::ArrayRef(numbers.GetValues<uint32_t>(1), numbers.length).vec();
}

void Collector::finishBatch(double batchesAhead) {
  if (table)
    return reviewTable(batchesAhead);
  // A selection may have rows to spare, such as those outside an extent.
  Groups groups = std::exchange(passing, {});
  Scratch<uint32_t> live =
      record.listGroups(groups.records->data(), groups.count, pool);
  if (live.size() != static_cast<size_t>(groups.count)) {
    groups.records = record.take(groups.records->data(), live, pool);
    pickLabels(groups, live, pool);
  }
  partitioner->add(groups);
  reviewPassing();
}

void Collector::merge(const Groups &groups, double batchesAhead) {
  batchRows = groups.count;
  if (table) {
    table->merge(groups);
    reviewTable(batchesAhead);
  } else {
    partitioner->add(groups);
    reviewPassing();
  }
}

//===----------------------------------------------------------------------===//
// Reviews
//===----------------------------------------------------------------------===//

void Collector::reviewTable(double batchesAhead) {
  if (keyTypes.empty())
    return;
  uint64_t bytes = table->countBytes(), entries = table->countHashed();
  uint64_t limit = workspace.options.groupMemory;
  if (bytes > limit)
    fail(ErrorCode::Limit,
         "the groups need more than {0} MiB on one thread; with no limit on "
         "group memory, they would spill to disk as needed",
         limit >> 20);
  bool isFull = bytes > tableBytes || entries > kMostEntries;
  windowRows += batchRows;
  if (!isFull && windowRows < kRowsPerTask)
    return;

  uint64_t added = entries - std::min(entries, windowEntries);
  bool reduces = 2 * added <= windowRows;
  windowRows = 0;
  windowEntries = entries;
  // An array needs no hashing, and the table becomes one as its keys fill in.
  denseCodes = table->countDenseCodes(kCachedEntries / 2);
  bool awaitsArray = kRowsPerCode * static_cast<double>(denseCodes) <=
                     batchesAhead * static_cast<double>(batchRows);
  // A limit below the table's share is meant to refuse that many groups.
  if (!isFull &&
      (entries <= freeEntries || reduces || awaitsArray || limit < tableBytes))
    return;
  bytesPerEntry = bytes / std::max<uint64_t>(entries, 1) + 1;
  partitionTable();
  if (reduces)
    startTable();
}

void Collector::reviewPassing() {
  std::optional<uint64_t> groups = partitioner->compact();
  if (!groups || *groups > tableBytes / bytesPerEntry ||
      (*groups > 2 * kCachedEntries && denseCodes / 4 > *groups))
    return;
  freeEntries = std::max(kCachedEntries, 2 * *groups);
  startTable();
}
