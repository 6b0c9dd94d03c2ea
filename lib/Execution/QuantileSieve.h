// Finds the few values of each group that its quantiles depend on.

#ifndef SEGFOLD_EXECUTION_QUANTILESIEVE_H
#define SEGFOLD_EXECUTION_QUANTILESIEVE_H

#include "Execution/Evaluator.h"
#include "Grouping/WordList.h"

namespace segfold {

/// A quantile groups by its value too, and its result sorts those groups. That
/// is slow if values seldom repeat. Where nothing else will read the groups,
/// this lists the values by the other keys, and selects among them. It gives
/// only the selected ones as groups, each with the count of those that it
/// stands for. It serves one thread.
class QuantileSieve {
public:
  /// Whether the subplan is such a one.
  static bool canServe(const Execution &execution);
  /// So many collectors share the thread's memory.
  QuantileSieve(const Execution &execution, const RecordType &record,
                size_t sharers, const Forecast &forecast);

  /// Takes the batch's rows in `extent`, unless they are better folded: because
  /// its first rows often repeat, or since memory has run out. It then takes no
  /// more.
  bool take(Evaluator &evaluator, Extent extent);
  bool hasRows() const { return isChosen; }
  bool hasStopped() const { return !lists; }

  /// For the sieves of all threads, if none has stopped: returns the groups
  /// that the result needs. Labels may repeat, which does no harm to a
  /// quantile.
  static GroupParts selectGroups(llvm::ArrayRef<QuantileSieve *> all);
  /// Otherwise: returns a group for each row, to be merged with the others.
  GroupParts takeAllGroups();

private:
  void checkOverflows(Evaluator &evaluator, Extent extent);
  void append(llvm::ArrayRef<Column> keys, const Values &batch);
  /// Gives each listed value a group, and frees the lists.
  void giveUp();

  const Execution &execution;
  const Grouping &grouping;
  const Forecast &forecast;
  /// The column of the values.
  unsigned values;
  bool isChosen = false;
  std::unique_ptr<BlockArena> arena;
  /// Null once it takes no more rows.
  std::unique_ptr<Collector> lists;
  HeldChunks givenUp;
  /// The scan with no keys, and a record for it.
  StageCall scan;
  Collector scratch;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_QUANTILESIEVE_H
