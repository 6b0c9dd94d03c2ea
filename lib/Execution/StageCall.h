// Calls a compiled stage on one batch after another.

#ifndef SEGFOLD_EXECUTION_STAGECALL_H
#define SEGFOLD_EXECUTION_STAGECALL_H

#include "Columns/Expander.h"
#include "Columns/Runs.h"
#include "Execution/Execution.h"
#include "Grouping/GroupTable.h"
#include "segfold/Extent.h"

namespace segfold {

/// A stage's inputs or keys, which are listed anew for each batch. Most such
/// lists are short enough to need no allocation.
using ColumnList = llvm::SmallVector<Column, 6>;

/// Fills a stage's frame. The shape only ever widens, so few batches need a new
/// kernel. A call throws `Overflow` if a check counts a row.
class StageCall {
public:
  StageCall(const Execution &execution, unsigned stage)
      : execution(execution), stage(execution.subplan.stages[stage]) {}

  /// Returns the stage's outputs for all the rows, which may be `groups`.
  std::vector<Data> run(int64_t rows, ColumnList inputs, const Groups *groups);

  /// Folds an extent of a batch's rows into the groups that `table` has just
  /// found for them.
  void scan(int64_t rows, Extent extent, ColumnList inputs,
            const GroupTable::Addressing &addressing, GroupTable &table);
  /// Likewise, but calls a kernel with no key for each run, on the record of
  /// that run's group.
  void scanRuns(int64_t rows, Extent extent, ColumnList inputs,
                const KeyRuns &runs, llvm::ArrayRef<uint32_t> groups,
                GroupTable &table);

private:
  struct Arguments {
    int64_t rows;
    Extent extent;
    /// The inputs, and then the keys.
    ColumnList columns;
    const void *records = nullptr;
    uint64_t groups = 0;
    const GroupTable::Addressing *addressing = nullptr;
    std::vector<Data> outputs = {};
    /// What else the frame points to.
    std::vector<BufferPtr> allValid = {};
    llvm::SmallVector<uint64_t> overflows = {};
  };

  void selectKernel(Arguments &arguments, unsigned groupClass);
  void fillFrame(Arguments &arguments);
  void checkOverflows(const Arguments &arguments) const;
  void call(Arguments &arguments);

  const Execution &execution;
  const Stage &stage;
  int64_t rowsSeen = 0;
  Shape shape;
  bool isOptimized = false;
  StageKernel kernel;
  std::vector<FrameEntry> entries;
  std::vector<segfold_rt_slot> frame;
  std::vector<Expander> expanders;
};

[[noreturn]] void failOverflow(const std::string &expression);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_STAGECALL_H
