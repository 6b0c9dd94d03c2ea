// Folds one thread's batches into its groups of one subplan.

#ifndef SEGFOLD_EXECUTION_ACCUMULATOR_H
#define SEGFOLD_EXECUTION_ACCUMULATOR_H

#include "Execution/PickSieve.h"
#include "Execution/QuantileSieve.h"
#include "Execution/Scan.h"

namespace segfold {

class Accumulator {
public:
  /// The target's columns are at `places` in each batch, and in the forecast.
  /// So many accumulators share the thread's memory.
  Accumulator(const ScanTarget &target, llvm::ArrayRef<size_t> places,
              size_t sharers = 1, const Forecast &requested = kNoForecast);

  void fold(const Batch &batch, Extent rows, uint64_t rowsAhead = 0);

  /// Says how the last batch found its groups, if it has keys.
  std::string describeStrategy() const;

  /// Takes the groups of all threads' accumulators, which have had rows.
  static GroupParts gather(const ScanTarget &target,
                           llvm::ArrayRef<Accumulator *> all);

private:
  /// As `gather`, for the rows that no `QuantileSieve` took.
  static GroupParts gatherFolded(const ScanTarget &target,
                                 llvm::ArrayRef<Accumulator *> all);
  /// Drops the rows that need not be folded, where that is quicker than folding
  /// them. Returns the extent of the rest.
  Extent sift(Extent rows);
  /// Returns the batch's keys. The first call makes `groups`.
  ColumnList getKeys();
  /// Returns the bits of the rows that count, or null if they are not needed.
  const uint8_t *findSelected();
  /// Returns the group of each run.
  std::vector<uint32_t> findGroups(const KeyRuns &runs, ColumnList keys);

  const ScanTarget &target;
  const Grouping &grouping;
  llvm::ArrayRef<size_t> places;
  size_t sharers;
  arrow::MemoryPool *pool;
  std::unique_ptr<Collector> groups;
  /// For each key: its whole dictionary, if it is grouped by its codes instead.
  std::vector<ValuesPtr> dictionaries;
  std::vector<Memo<ValuesPtr, ValuesPtr>> nullified;
  std::vector<ColumnForecast> expected;
  Forecast forecast;
  Evaluator evaluator;
  LinkSieve linkSieve;
  std::unique_ptr<PickSieve> pickSieve;
  std::optional<QuantileSieve> quantileSieve;
  Expander expandSelection;
  Column selection;
  /// The scan, with keys and without.
  StageCall byRow, byRun;
  bool foldedRuns = false;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_ACCUMULATOR_H
