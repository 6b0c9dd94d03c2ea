// Provides a subplan's columns for one batch after another.

#ifndef SEGFOLD_EXECUTION_EVALUATOR_H
#define SEGFOLD_EXECUTION_EVALUATOR_H

#include "Execution/StageCall.h"
#include "Functions/ColumnFunction.h"

#include <map>

namespace segfold {

/// Serves one domain, on one thread. Each column is derived on first use.
class Evaluator {
public:
  /// The forecast outlives this.
  Evaluator(const Execution &execution, unsigned domain,
            const Forecast &forecast = kNoForecast);

  /// The batch has the columns of `Execution::getRequests`: at `places`, or
  /// else in order.
  void setBatch(const Batch &batch, llvm::ArrayRef<size_t> places = {});
  /// Drops the batch's other rows.
  void keepRows(RowNumbers rows);
  void setGroups(const Groups &groups);

  int64_t getRows() const { return batch.rows; }
  const Column &get(unsigned index);
  /// As `get`, for a caller that copies some rows. Labels stay where they are.
  const Column &getToPick(unsigned index);
  ColumnList getInputs(unsigned stage);
  /// Throws `Overflow` if any stage over the domain finds one.
  void runChecks();

private:
  /// Runs a stage other than the scan, and returns its outputs.
  const std::vector<Data> &run(unsigned stage);
  Column derive(unsigned index);
  Column link(unsigned index);
  Column broadcast(unsigned index);
  Column call(unsigned index);

  const Execution &execution;
  const Subplan &subplan;
  unsigned domain;
  const Forecast &forecast;
  std::vector<unsigned> requested;
  /// The current one, without its columns.
  Batch batch;
  const Groups *groups = nullptr;
  /// A column without values is not yet derived.
  std::vector<Column> columns;
  /// By column.
  std::map<unsigned, Memo<ValuesPtr, ValuesPtr>> links;
  std::map<unsigned, ColumnFunction> functions;
  /// The codes of every constant.
  Memo<int64_t, ValuesPtr> zeros;
  /// By stage.
  std::map<unsigned, StageCall> calls;
  std::map<unsigned, std::vector<Data>> outputs;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_EVALUATOR_H
