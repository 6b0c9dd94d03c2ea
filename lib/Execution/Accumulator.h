// Folds one thread's batches into its groups of one subplan.

#ifndef SEGFOLD_EXECUTION_ACCUMULATOR_H
#define SEGFOLD_EXECUTION_ACCUMULATOR_H

#include "Execution/Evaluator.h"
#include "Execution/Scan.h"

namespace segfold {

class Accumulator {
public:
  /// The target's columns are at `places` in each batch, and in the forecast.
  Accumulator(const ScanTarget &target, llvm::ArrayRef<size_t> places,
              const Forecast &requested = kNoForecast);

  void fold(const Batch &batch, Extent rows, uint64_t rowsAhead = 0);

  /// Says how the last batch found its groups, if it has keys.
  std::string describeStrategy() const;

  GroupTable groups;

private:
  /// Returns the bits of the rows that count, or null if they are not needed.
  const uint8_t *findSelected();
  /// Returns the group of each run.
  std::vector<uint32_t> findGroups(const KeyRuns &runs, ColumnList keys);

  const Grouping &grouping;
  llvm::ArrayRef<size_t> places;
  arrow::MemoryPool *pool;
  std::vector<ColumnForecast> expected;
  Forecast forecast;
  Evaluator evaluator;
  Expander expandSelection;
  Column selection;
  /// The scan, with keys and without.
  StageCall byRow, byRun;
  bool foldedRuns = false;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_ACCUMULATOR_H
