// Runs a raw plan on the columns of files.

#ifndef SEGFOLD_TOOLS_RAWRUN_H
#define SEGFOLD_TOOLS_RAWRUN_H

#include "Columns/HeldTable.h"
#include "segfold/Kernel.h"
#include "segfold/Parameters.h"
#include "segfold/Table.h"

namespace segfold::cli {

/// A call's arguments, and the memory that they borrow.
struct RawArguments {
  /// A lane or a mask is the column of its name, or the one that its parameter
  /// names. A number is its parameter. The extent is by default all rows.
  RawArguments(const Kernel &kernel, const Tables &tables,
               const Parameters &parameters, std::optional<Extent> extent,
               Workspace &workspace);

  /// Returns zeroed memory for so many of a port's values. Throws `Limit` once
  /// all of it is past the budget.
  BufferPtr allocate(const Port &port, uint64_t size);

  std::vector<Argument> list;
  Extent extent;
  /// The length of the buffers that the extent counts.
  uint64_t rows = 0;

private:
  Argument layOut(const Port &port, const arrow::ArrayData &column);

  Workspace &workspace;
  std::vector<BufferPtr> buffers;
  uint64_t bytes = 0;
};

/// Returns the type of a lane's or a mask's values.
ColumnType getColumnType(ValueType type);

/// Returns the bytes that so many of a port's values take.
uint64_t countBytes(const Port &port, uint64_t size);

/// Returns the column `index`, and the finalized values of each output at that
/// group or row. They are null where the output has none.
HeldTable runKernel(const Kernel &kernel, RawArguments &arguments,
                    Workspace &workspace);

} // namespace segfold::cli

#endif // SEGFOLD_TOOLS_RAWRUN_H
