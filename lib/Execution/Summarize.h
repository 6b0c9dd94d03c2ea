// Makes one row of each run of a result's rows that agree in its other columns.

#ifndef SEGFOLD_EXECUTION_SUMMARIZE_H
#define SEGFOLD_EXECUTION_SUMMARIZE_H

#include "Execution/Execution.h"

namespace segfold {

/// The chunks hold these of the subplan's `columns`: the `width` outputs that
/// are no summaries, and then the summaries' operands. They are sorted by those
/// outputs, and then by the first operand. Returns chunks of all outputs.
HeldChunks summarizeRuns(const Execution &execution, const HeldChunks &sorted,
                         llvm::ArrayRef<unsigned> columns, size_t width);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_SUMMARIZE_H
