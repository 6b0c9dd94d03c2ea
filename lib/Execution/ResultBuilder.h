// Filters, sorts and cuts a subplan's rows.

#ifndef SEGFOLD_EXECUTION_RESULTBUILDER_H
#define SEGFOLD_EXECUTION_RESULTBUILDER_H

#include "Columns/HeldTable.h"
#include "Execution/Evaluator.h"

namespace segfold {

/// The rows come in numbered parts, from any threads. Of each batch it copies
/// only those that the limit may leave.
class ResultBuilder {
public:
  explicit ResultBuilder(const Execution &execution);

  /// Adds the evaluator's batch. One thread adds all those of a part.
  void add(size_t part, Evaluator &evaluator);
  HeldTable finish();

private:
  /// For a limit with no order: returns whether earlier rows have left room.
  bool admit(size_t part, uint64_t rows);

  const Execution &execution;
  uint64_t limit;
  /// The outputs, and then the other terms of the order.
  std::vector<unsigned> columns;
  /// By positions in `columns`.
  std::vector<Subplan::Order> order;
  ChunkList chunks;

  std::mutex mutex;
  uint64_t admittedRows = 0;
  size_t lastAdmittedPart = 0;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_RESULTBUILDER_H
