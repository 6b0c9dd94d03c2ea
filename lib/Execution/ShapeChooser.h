// Lays out a batch's columns for a stage, and says what shape they have.

#ifndef SEGFOLD_EXECUTION_SHAPECHOOSER_H
#define SEGFOLD_EXECUTION_SHAPECHOOSER_H

#include "Columns/Expander.h"
#include "Execution/Execution.h"

namespace segfold {

/// A stage's inputs or keys, which are listed anew for each batch. Most such
/// lists are short enough to need no allocation.
using ColumnList = llvm::SmallVector<Column, 6>;

/// Each new shape costs a compilation. So this begins with what the source
/// forecasts, and keeps whatever room a batch has needed.
class ShapeChooser {
public:
  ShapeChooser(const Execution &execution, const Stage &stage)
      : execution(execution), stage(stage) {}

  /// Comes before the first batch. `columns` is by the subplan's.
  void expect(llvm::ArrayRef<ColumnForecast> columns);

  /// Turns the stage's inputs, and then its keys, into what a kernel takes.
  Shape layOut(ColumnList &columns, unsigned groupClass);

  /// From now on, gives each input its plain layout, which holds any batch.
  void widenFully() { isWidest = true; }

private:
  struct Input {
    Expander expand;
    /// Whether there were nulls in the array of rows, and under its codes.
    bool nullRows = false, nullLabels = false;
    Range range = {};
  };

  Input &getInput(size_t index);
  void noteNulls(const ColumnList &columns);
  InputShape describe(Input &input, const Column &column, Need need) const;

  const Execution &execution;
  const Stage &stage;
  std::vector<Input> inputs;
  bool isFirstBatch = true, isWidest = false;
  /// The later batches that have brought a column's first null.
  unsigned surprises = 0;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_SHAPECHOOSER_H
