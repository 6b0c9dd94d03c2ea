// Applies a function to columns, once for each label where they have codes.

#ifndef SEGFOLD_FUNCTIONS_COLUMNFUNCTION_H
#define SEGFOLD_FUNCTIONS_COLUMNFUNCTION_H

#include "Functions/Functions.h"

namespace segfold {

/// It serves one call on one thread, and remembers its results for the labels
/// of the last batch.
class ColumnFunction {
public:
  /// The call and the function outlive this.
  ColumnFunction(const FunctionCall &call, const BoundFunction &function,
                 arrow::MemoryPool *pool)
      : call(call), function(function), pool(pool) {}

  /// A constant operand has one label.
  Column apply(std::vector<Column> operands);

private:
  using Codes = llvm::SmallVector<ValuesPtr, 2>;

  bool varies(size_t operand) const {
    return !call.operands[operand].isConstant;
  }
  Codes takeSharedCodes(std::vector<Column> &operands) const;
  Column applyToRows(llvm::ArrayRef<Column> operands, int64_t rows);
  std::optional<Column> applyToCombinations(llvm::ArrayRef<Column> operands,
                                            int64_t rows);
  std::optional<Column> selectCodes(llvm::ArrayRef<Column> operands,
                                    int64_t rows);
  ValuesPtr applyToPlain(llvm::ArrayRef<Column> operands, int64_t rows) const;

  const FunctionCall &call;
  const BoundFunction &function;
  arrow::MemoryPool *pool;
  Memo<std::vector<Column>, Column> results;
  Memo<std::vector<ValuesPtr>, ValuesPtr> labels;
};

} // namespace segfold

#endif // SEGFOLD_FUNCTIONS_COLUMNFUNCTION_H
