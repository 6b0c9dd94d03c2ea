// Finds the rows that could give a group's least or greatest text.

#ifndef SEGFOLD_EXECUTION_PICKSIEVE_H
#define SEGFOLD_EXECUTION_PICKSIEVE_H

#include "Columns/LabelSet.h"
#include "Execution/Evaluator.h"

namespace segfold {

/// `min` of a text groups by that text too, and its result keeps the first of
/// each group's. Where nothing else will read those groups, a row need not be
/// folded if an earlier one beats it. It serves one thread.
class PickSieve {
public:
  /// Returns null unless the subplan is such a pick.
  static std::unique_ptr<PickSieve> create(const Execution &execution);
  PickSieve(const Execution &execution, std::vector<unsigned> keys,
            unsigned text);

  /// Returns the rows in `extent` to fold, unless finding them would not pay.
  std::optional<PooledArray<uint32_t>> findRows(Evaluator &evaluator,
                                                Extent extent);

private:
  Column numberGroups(Evaluator &evaluator);

  const Execution &execution;
  /// The columns of the other keys, and of the text.
  std::vector<unsigned> keys;
  unsigned text;
  FunctionCall call;
  BoundFunction makeTuples;
  ColumnFunction tuples;
  LabelSet groups;
  Memo<ValuesPtr, ValuesPtr> numbered;
  /// For each group.
  std::vector<std::optional<std::string>> best;
  uint64_t bestBytes = 0;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_PICKSIEVE_H
