// Collects one thread's groups, within its share of the memory.

#ifndef SEGFOLD_GROUPING_COLLECTOR_H
#define SEGFOLD_GROUPING_COLLECTOR_H

#include "Grouping/GroupTable.h"
#include "Grouping/Partitioner.h"

namespace segfold {

/// Rows go to a table while that reduces them, and fits. Otherwise the table's
/// groups are partitioned, and rows pass through: each gets a record of its own
/// and follows them, until the groups turn out to suit a table after all.
///
/// A batch calls `startBatch` and `findOrCreateGroups`, updates the records,
/// and calls `finishBatch`. What has no comment here is as for `GroupTable`.
class Collector {
public:
  /// So many collectors share the thread's memory.
  Collector(std::vector<ColumnType> keys, RecordType record,
            Workspace &workspace, size_t sharers = 1);

  /// The thread expects so many more batches like this one.
  void startBatch(llvm::ArrayRef<Column> keys, double ahead);
  GroupTable::Addressing findOrCreateGroups(llvm::ArrayRef<Column> keys,
                                            const uint8_t *selected);
  std::vector<uint32_t>
  getNumbers(const GroupTable::Addressing &addressing) const;
  void finishBatch();

  /// Is a whole batch.
  void merge(const Groups &groups, double ahead);

  bool hashesRows() const { return !table || table->hashesRows(); }
  /// Whether it pays to find the groups of runs of equal keys, and not of rows.
  bool wantsRuns() const { return hashesRows() || isWidening; }
  bool wantsSelection() const {
    return !table || table->wantsSelection() || isWidening;
  }
  void *getRecords() {
    return table ? table->getRecords() : passing.records->mutable_data();
  }
  uint64_t getCapacity() const {
    return table ? table->getCapacity() : std::max<int64_t>(passing.count, 1);
  }
  unsigned getGroupClass() const { return table ? table->getGroupClass() : 0; }

  /// Returns the table if it has all the groups, and otherwise null.
  GroupTable *getWholeTable() { return partitioner ? nullptr : table.get(); }
  /// Returns all the groups, those of the table too.
  Partitions takePartitions();

private:
  void startTable();
  void countBatch(uint64_t rows, uint64_t selected);
  void partitionTable();
  void restartTable();
  /// Whether the key has never gone back, and now lies past the last batch's.
  bool leavesGroupsBehind(const Column &key);
  /// A limit below the table's share is meant to refuse that many groups.
  bool isLimited() const { return workspace.options.groupMemory < tableBytes; }
  /// Returns the records of the largest array that these savings repay.
  uint64_t countAffordableCodes(uint64_t savings) const;
  bool isFull() const;
  bool startsLarge() const;
  void reviewTable();
  void reviewPassing();

  std::vector<ColumnType> keyTypes;
  RecordType record;
  Workspace &workspace;
  arrow::MemoryPool *pool;
  uint64_t tableBytes, mostCodes;
  std::unique_ptr<GroupTable> table;
  std::optional<Partitioner> partitioner;

  double batchesAhead = 0;
  /// Whether the batch may call for a large array, or for a larger one. Only
  /// its true count of rows shows if that would pay.
  bool isWidening = false;
  /// The selected rows so far.
  uint64_t pastRows = 0;
  /// The bytes of an array that the rows so far repay, and those still
  /// expected.
  uint64_t pastSavings = 0, savingsAhead = 0;
  /// The selected rows of the batch, and those that are passing through.
  uint64_t batchRows = 0;
  Groups passing;
  /// For each row its record among those, or 0; and the rows that have one.
  PooledArray<uint32_t> numbers, numbered;
  bool mayAscend;
  Range lastRange;
  /// Since the last review: the rows, and the table's entries back then.
  uint64_t windowRows = 0, windowEntries = 0;
  /// A table with no more entries than this need not show that it reduces.
  uint64_t freeEntries;
  /// Of the table that last gave way to partitions.
  uint64_t bytesPerEntry = 1, denseCodes = UINT64_MAX;
};

} // namespace segfold

#endif // SEGFOLD_GROUPING_COLLECTOR_H
