// Spells a function that has a formula in the dialect's ops.

#include "Planning/Formulas.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

namespace {
class FormulaBuilder : public Formula {
public:
  FormulaBuilder(ColumnBuilder &b, Type result) : b(b), result(result) {}

  Column keep(Value value) {
    values.push_back(value);
    return Column{values.size() - 1};
  }
  Value get(Column column) const { return values[static_cast<size_t>(column)]; }

  Column constant(double value, Column like) override {
    Type element = getElementType(get(like));
    if (isFloat(element))
      return keep(b.constant(b.getFloatAttr(element, value)));
    return keep(b.cast(b.constant(getSignedType(b.getContext(), 64),
                                  static_cast<int64_t>(value)),
                       element));
  }
  int countFractionBits(Column floats) override {
    return cast<FloatType>(getElementType(get(floats))).getFPMantissaWidth() -
           1;
  }
  Column add(Column lhs, Column rhs) override {
    return keep(b.create<AddOp>(get(lhs), get(rhs)));
  }
  Column subtract(Column lhs, Column rhs) override {
    return keep(b.create<SubOp>(get(lhs), get(rhs)));
  }
  Column multiply(Column lhs, Column rhs) override {
    return keep(b.create<MulOp>(get(lhs), get(rhs)));
  }
  Column isLess(Column lhs, Column rhs) override {
    return keep(b.compare(Predicate::Lt, get(lhs), get(rhs)));
  }
  Column select(Column condition, Column ifTrue, Column ifFalse) override {
    return keep(b.select(get(condition), get(ifTrue), get(ifFalse)));
  }
  Column tryCast(Column number) override {
    Value input = get(number), converted = b.cast(input, result);
    Value isNew = b.both(b.create<OverflowedOp>(converted),
                         b.negate(b.create<OverflowedOp>(input)));
    Value null =
        b.create<NullIfOp>(get(constant(0, keep(converted))), b.mask(true));
    return keep(b.select(isNew, null, converted));
  }
  Column takePart(FloatPart part, Column floats) override {
    return keep(b.create<FloatPartOp>(static_cast<Part>(part),
                                      b.cast(get(floats), b.getF64Type())));
  }

private:
  ColumnBuilder &b;
  Type result;
  SmallVector<Value> values;
};
} // namespace

Value fold::expandFormula(ColumnBuilder &b, CallOp call, ValueRange operands) {
  FormulaBuilder formula(b, getElementType(call.getType()));
  auto columns = llvm::map_to_vector(
      operands, [&](Value operand) { return formula.keep(operand); });
  return formula.get(call.getFunction().formula(formula, columns));
}
