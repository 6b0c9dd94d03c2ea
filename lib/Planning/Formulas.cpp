// Spells a function that has a formula in the dialect's ops.

#include "Planning/Formulas.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

namespace {
class FormulaBuilder : public Formula {
public:
  explicit FormulaBuilder(ColumnBuilder &b) : b(b) {}

  Column add(Value value) {
    values.push_back(value);
    return Column{values.size() - 1};
  }
  Value get(Column column) const { return values[static_cast<size_t>(column)]; }

  Column constant(int value, Column like) override {
    Type element = getElementType(get(like));
    return add(
        b.cast(b.constant(getSignedType(b.getContext(), 64), value), element));
  }
  Column subtract(Column lhs, Column rhs) override {
    return add(b.create<SubOp>(get(lhs), get(rhs)));
  }
  Column isLess(Column lhs, Column rhs) override {
    return add(b.compare(Predicate::Lt, get(lhs), get(rhs)));
  }
  Column select(Column condition, Column ifTrue, Column ifFalse) override {
    return add(b.select(get(condition), get(ifTrue), get(ifFalse)));
  }

private:
  ColumnBuilder &b;
  SmallVector<Value> values;
};
} // namespace

Value fold::expandFormula(ColumnBuilder &b, const ScalarFunction &function,
                          ValueRange operands) {
  FormulaBuilder formula(b);
  auto columns = llvm::map_to_vector(
      operands, [&](Value operand) { return formula.add(operand); });
  return formula.get(function.formula(formula, columns));
}
