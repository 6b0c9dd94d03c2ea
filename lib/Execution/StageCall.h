// Calls a compiled stage on one batch after another.

#ifndef SEGFOLD_EXECUTION_STAGECALL_H
#define SEGFOLD_EXECUTION_STAGECALL_H

#include "Columns/Runs.h"
#include "Execution/ShapeChooser.h"
#include "Grouping/Collector.h"
#include "segfold/Extent.h"

namespace segfold {

/// Fills a stage's frame, and calls the kernel for the batch's shape. A call
/// throws `Overflow` if a check counts a row.
class StageCall {
public:
  /// The forecast outlives this.
  StageCall(const Execution &execution, unsigned stage,
            const Forecast &forecast);

  /// Returns the stage's outputs for all the rows, which may be `groups`.
  std::vector<Data> run(int64_t rows, ColumnList inputs, const Groups *groups);

  /// Folds an extent of a batch's rows into the groups that `table` has just
  /// found for them.
  void scan(int64_t rows, Extent extent, ColumnList inputs,
            const GroupTable::Addressing &addressing, Collector &table);
  /// Likewise, but calls a kernel with no key for each run, on the record of
  /// that run's group.
  void scanRuns(int64_t rows, Extent extent, ColumnList inputs,
                const KeyRuns &runs, llvm::ArrayRef<uint32_t> groups,
                Collector &table);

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

  /// The kernel for one shape.
  struct Variant {
    Shape shape;
    std::vector<FrameEntry> entries;
    StageKernel kernel = {};
    uint64_t rows = 0;
  };

  Variant &findVariant(ColumnList &columns, unsigned groupClass);
  void selectKernel(Arguments &arguments, unsigned groupClass);
  void fillFrame(Arguments &arguments);
  void checkOverflows(const Arguments &arguments) const;
  void call(Arguments &arguments);

  const Execution &execution;
  const Stage &stage;
  const Forecast &forecast;
  ShapeChooser shapes;
  uint64_t rowsSeen = 0;
  std::vector<Variant> variants;
  /// That of the batch.
  const Variant *current = nullptr;
  std::vector<segfold_rt_slot> frame;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_STAGECALL_H
