// Computes a summary for one set of rows after another.

#ifndef SEGFOLD_FUNCTIONS_SUMMARYWRITER_H
#define SEGFOLD_FUNCTIONS_SUMMARYWRITER_H

#include "Functions/Arguments.h"
#include "Program/Program.h"

namespace segfold {

/// Some of the rows that one value summarizes, in the order of the first
/// operand.
struct SummaryRows {
  llvm::ArrayRef<Operand> operands;
  int64_t first, end;
};

/// Visits all of them, in order. They need not be in memory at once.
using ReadSummaryRows =
    llvm::function_ref<void(llvm::function_ref<void(const SummaryRows &)>)>;

class SummaryWriter {
public:
  /// `type` is that of the first operand.
  SummaryWriter(const RuntimeColumn &column, const ColumnType &type,
                int64_t count, arrow::MemoryPool *pool);

  /// Adds the next of the `count` values.
  void add(ReadSummaryRows read);
  Data finish();

private:
  const RuntimeColumn &column;
  const ColumnType &type;
  int64_t written = 0;
  BufferPtr validity;
  PooledArray<int64_t> offsets;
  TextWriter bytes;
};

} // namespace segfold

#endif // SEGFOLD_FUNCTIONS_SUMMARYWRITER_H
