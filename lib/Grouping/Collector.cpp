// Chooses between a table and partitions, batch by batch.

#include "Grouping/Collector.h"

#include "Columns/ArrowErrors.h"
#include "Grouping/TableReader.h"

#include <arrow/util/bitmap_ops.h>

using namespace segfold;

/// Past this many entries a hash table misses the cache so often that
/// partitioning is faster.
constexpr uint64_t kCachedEntries = 1 << 17;
/// Each thread seeds and merges all records of its array. So many bytes of them
/// are repaid by a row that need not be hashed, and by one that need not be
/// tested beforehand.
constexpr uint64_t kBytesPerSelectedRow = 16, kBytesPerOtherRow = 3;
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
      mayAscend(keyTypes.size() == 1 && keyTypes[0].isCountable()),
      freeEntries(kCachedEntries) {
  startTable();
}

void Collector::startTable() {
  table = std::make_unique<GroupTable>(keyTypes, record, pool);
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

void Collector::restartTable() {
  partitionTable();
  partitioner->compact();
  startTable();
}

Partitions Collector::takePartitions() {
  if (table)
    partitionTable();
  return partitioner->finish();
}

//===----------------------------------------------------------------------===//
// Batches
//===----------------------------------------------------------------------===//

bool Collector::leavesGroupsBehind(const Column &key) {
  Range range = key.values->getRange();
  if (range.isEmpty())
    return false;
  Range before = std::exchange(lastRange, range);
  mayAscend = before.isEmpty() || range.lo >= before.lo;
  return !before.isEmpty() && range.lo >= before.hi && range.hi > before.hi;
}

void Collector::startBatch(llvm::ArrayRef<Column> keys, double ahead) {
  batchesAhead = ahead;
  // In a table that is sorted by its key, an array would grow without end, and
  // each thread's would span the groups of all.
  if (table && mayAscend && leavesGroupsBehind(keys[0]) &&
      table->getCapacity() >= kRowsPerTask && !isLimited())
    restartTable();
  isWidening = table && table->mayOutgrow(keys, kCachedEntries);
}

uint64_t Collector::countAffordableCodes(uint64_t savings) const {
  return std::min(mostCodes,
                  std::max(2 * kCachedEntries, savings / record.bytes));
}

void Collector::countBatch(uint64_t rows, uint64_t selected) {
  pastRows += batchRows = selected;
  uint64_t savings =
      kBytesPerSelectedRow * selected + kBytesPerOtherRow * (rows - selected);
  pastSavings += savings;
  savingsAhead =
      static_cast<uint64_t>(batchesAhead * static_cast<double>(savings));
  if (table)
    table->limitCodes(countAffordableCodes(pastSavings + savingsAhead));
}

GroupTable::Addressing
Collector::findOrCreateGroups(llvm::ArrayRef<Column> keys,
                              const uint8_t *selected) {
  if (keys.empty())
    return {};
  int64_t rows = keys[0].getRows()->getLength();
  countBatch(rows, selected ? arrow::internal::CountSetBits(selected, 0, rows)
                            : rows);
  if (table) {
    // A table hashes all of a dictionary, unless that would overfill it.
    llvm::SmallVector<Column, 6> bounded(keys);
    for (Column &key : bounded)
      if (int64_t labels = key.values->getLength();
          labels > rows && static_cast<uint64_t>(labels) > mostCodes / 4)
        key = {std::make_shared<Values>(makePlain(key, pool), pool)};
    return table->findOrCreateGroups(bounded, selected);
  }

  passing = {rows, keys.vec(),
             record.allocate(std::max<uint64_t>(batchRows, 1), pool)};
  PooledArray<uint32_t> listed = listRows(rows, selected, pool);
  if (listed.size() == static_cast<size_t>(rows))
    return GroupTable::Addressing::of({viewAsCodes(listed, pool)});
  passing.pickLabels(listed, pool);
  // Few rows may be selected, so only their numbers are cleared and set.
  if (numbers.size() != static_cast<size_t>(rows)) {
    numbers = {static_cast<size_t>(rows), pool};
    llvm::fill(numbers, 0);
  } else {
    for (uint32_t row : numbered)
      numbers[row] = 0;
  }
  numbered = listed;
  for (auto [number, row] : llvm::enumerate(listed))
    numbers[row] = number;
  return GroupTable::Addressing::of({viewAsCodes(numbers, pool)});
}

std::vector<uint32_t>
Collector::getNumbers(const GroupTable::Addressing &addressing) const {
  if (table)
    return table->getNumbers(addressing);
  const arrow::ArrayData &data = *addressing.keys[0].column.values->data;
  return llvm::ArrayRef(data.GetValues<uint32_t>(1), data.length).vec();
}

void Collector::finishBatch() {
  if (table)
    return reviewTable();
  // A selection may have rows to spare, such as those outside an extent.
  Groups groups = std::exchange(passing, {});
  PooledArray<uint32_t> live =
      record.listGroups(groups.records->data(), groups.count, pool);
  if (live.size() != static_cast<size_t>(groups.count)) {
    groups.records = record.take(groups.records->data(), live, pool);
    groups.pickLabels(live, pool);
  }
  partitioner->add(groups);
  reviewPassing();
}

void Collector::merge(const Groups &groups, double ahead) {
  batchesAhead = ahead;
  countBatch(groups.count, groups.count);
  if (table) {
    table->merge(groups);
    reviewTable();
  } else {
    partitioner->add(groups);
    reviewPassing();
  }
}

//===----------------------------------------------------------------------===//
// Reviews
//===----------------------------------------------------------------------===//

bool Collector::isFull() const {
  uint64_t bytes = table->countBytes(), limit = workspace.options.groupMemory;
  if (bytes > limit)
    fail(ErrorCode::Limit,
         "the groups need more than {0} MiB on one thread; with no limit on "
         "group memory, they would spill to disk as needed",
         limit >> 20);
  return bytes > tableBytes || table->countHashed() > kMostEntries;
}

/// Among n rows of K equally common labels, about n * n / 2K repeat one. So the
/// first rows tell whether K is beyond the cache.
bool Collector::startsLarge() const {
  uint64_t entries = table->countHashed();
  return !partitioner && table->hashesRows() && entries <= pastRows &&
         pastRows <= kCachedEntries &&
         pastRows * pastRows > 4 * kCachedEntries * (pastRows - entries + 4);
}

void Collector::reviewTable() {
  if (keyTypes.empty())
    return;
  windowRows += batchRows;
  bool mustGo = isFull(), isLarge = startsLarge();
  if (!mustGo && !isLarge && windowRows < kRowsPerTask)
    return;
  uint64_t entries = table->countHashed();
  uint64_t rows = std::exchange(windowRows, 0);
  uint64_t added =
      entries - std::min(entries, std::exchange(windowEntries, entries));
  bool reduces = 2 * added <= rows;
  // Keys that repeat only close together, as sorted ones do, reduce as well in
  // a fresh table.
  isLarge |= reduces ? entries > 2 * freeEntries && 16 * added > rows
                     : entries > freeEntries;
  // An array needs no hashing, and the table becomes one as its keys fill in.
  // A key whose labels have come four times each has shown nearly all of them.
  denseCodes = table->countDenseCodes(std::min(kCachedEntries, entries / 4));
  bool awaitsArray = denseCodes <= countAffordableCodes(savingsAhead);
  if (!mustGo && (!isLarge || awaitsArray || isLimited()))
    return;
  bytesPerEntry = table->countBytes() / std::max<uint64_t>(entries, 1) + 1;
  reduces ? restartTable() : partitionTable();
}

void Collector::reviewPassing() {
  std::optional<uint64_t> groups = partitioner->compact();
  if (!groups || *groups > tableBytes / bytesPerEntry ||
      (*groups > 2 * kCachedEntries &&
       denseCodes > std::min(mostCodes, 4 * *groups)))
    return;
  freeEntries = std::max(kCachedEntries, 2 * *groups);
  startTable();
}
