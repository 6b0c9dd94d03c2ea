// Builds a call of any function in the table, from its signature.

#include "SQL/Operators.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::sql;

Term sql::buildFunction(TermBuilder &b, const ScalarFunction &function,
                        ArrayRef<Term> arguments) {
  std::vector<Term> operands = arguments;
  std::vector<Term> numbers;
  for (auto [operand, takes] : llvm::zip_equal(operands, function.operands)) {
    if (operand.isNull() && !belongsTo(operand.type, takes) && function.result)
      return {.type = *function.result};
    if (operand.form == Term::Form::Interval || !belongsTo(operand.type, takes))
      b.mismatch(operand, describe(takes));
    if (takes == TypeClass::Number)
      numbers.push_back(operand);
  }
  ColumnType common = b.unify(numbers);
  if (belongsTo(common, TypeClass::Integer) && common.bits < 64)
    common = kInt64;
  for (auto [operand, takes] : llvm::zip_equal(operands, function.operands))
    if (takes == TypeClass::Number)
      operand = b.convert(operand, common);
  return b.call(function.name, operands);
}
