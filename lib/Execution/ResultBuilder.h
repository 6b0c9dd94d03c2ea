// Filters, sorts, summarizes and cuts a subplan's rows.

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

  /// Adds the evaluator's batch. One thread adds all those of a part. Returns
  /// false once no more rows of this part or a later one are wanted.
  bool add(size_t part, Evaluator &evaluator);
  HeldTable finish();

private:
  /// For a limit with no order: counts a part's new rows, and returns how many
  /// more the parts up to it had left room for.
  uint64_t findRoom(size_t part, uint64_t rows);
  HeldChunks sortRest(HeldChunks rows) const;

  const Execution &execution;
  /// With the offset.
  uint64_t limit = UINT64_MAX;
  /// The `width` outputs that are no summaries, and then what the summaries or
  /// the order need beside them.
  std::vector<unsigned> columns;
  size_t width;
  /// By positions in `columns`.
  std::vector<Subplan::Order> order;
  ChunkList chunks;

  std::mutex mutex;
  uint64_t allRows = 0;
  std::map<size_t, uint64_t> rowsOfParts;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_RESULTBUILDER_H
