// Turns nulls and overflow marks into plain masks.

#include "Dialect/ColumnBuilder.h"
#include "Dialect/FoldStates.h"
#include "Transforms/Passes.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

namespace segfold::fold {
#define GEN_PASS_DEF_EXPANDNULLS
#include "Transforms/Passes.h.inc"
} // namespace segfold::fold

using namespace mlir;
using namespace segfold::fold;

namespace {
/// A column, or an address, in two-valued terms.
struct Expanded {
  /// Holds anything where it is not valid.
  Value value;
  Value valid;
  Value overflowed;
  /// For masks: where it is valid and true, and where it is valid and false.
  /// A filter needs only the first, which is cheaper than `valid`.
  Value isTrue = nullptr;
  Value isFalse = nullptr;
};

class Expander {
public:
  explicit Expander(PlanOp plan)
      : b(plan.getLoc(), plan.getBody(), plan.getBody()->begin()),
        yes(b.mask(true)), no(b.mask(false)) {}

  void expand(Operation *op);

private:
  Expanded get(Value column);
  Expanded complete(Expanded column);
  Expanded expandColumn(Operation *op);
  Expanded expandStrict(Operation *op);
  Expanded expandLattice(Operation *op);
  Expanded expandSelect(SelectOp op);
  Expanded expandGroup(GroupOp op);

  ColumnBuilder b;
  Value yes, no;
  DenseMap<Value, Expanded> columns;
};
} // namespace

Expanded Expander::complete(Expanded column) {
  if (!isa<MaskType>(column.value.getType()))
    return column;
  if (!column.isTrue || isConstant(column.valid, true)) {
    column.isTrue = b.both(column.value, column.valid);
    column.isFalse = b.both(b.negate(column.value), column.valid);
  }
  return column;
}

Expanded Expander::get(Value column) {
  auto found = columns.find(column);
  return found != columns.end() ? found->second : complete({column, yes, no});
}

/// Most ops are null, or overflowed, where any operand is.
Expanded Expander::expandStrict(Operation *op) {
  Expanded result{nullptr, yes, no};
  IRMapping values;
  for (Value operand : op->getOperands()) {
    Expanded input = get(operand);
    values.map(operand, input.value);
    result.valid = b.both(result.valid, input.valid);
    result.overflowed = b.either(result.overflowed, input.overflowed);
  }
  result.value = b.clone(*op, values)->getResult(0);
  return result;
}

/// One side of `and` or `or` can decide the result alone. The other's null or
/// overflow then does not matter.
Expanded Expander::expandLattice(Operation *op) {
  Expanded lhs = get(op->getOperand(0)), rhs = get(op->getOperand(1));
  bool isAnd = isa<AndOp>(op);
  auto decides = [&](const Expanded &side) {
    return b.both(isAnd ? side.isFalse : side.isTrue,
                  b.negate(side.overflowed));
  };
  Expanded result = expandStrict(op);
  result.overflowed =
      b.both(result.overflowed, b.negate(b.either(decides(lhs), decides(rhs))));
  if (isConstant(result.valid, true))
    return result;
  result.isTrue =
      isAnd ? b.both(lhs.isTrue, rhs.isTrue) : b.either(lhs.isTrue, rhs.isTrue);
  result.isFalse = isAnd ? b.either(lhs.isFalse, rhs.isFalse)
                         : b.both(lhs.isFalse, rhs.isFalse);
  result.valid = b.either(result.isTrue, result.isFalse);
  return result;
}

Expanded Expander::expandSelect(SelectOp op) {
  Expanded condition = get(op.getCondition());
  Expanded first = get(op.getTrueValue()), second = get(op.getFalseValue());
  auto pick = [&](Value ifTrue, Value ifFalse) {
    if (isConstant(ifFalse, false))
      return b.both(condition.isTrue, ifTrue);
    if (isConstant(ifTrue, true))
      return b.either(condition.isTrue, ifFalse);
    return b.select(condition.isTrue, ifTrue, ifFalse);
  };
  return {pick(first.value, second.value), pick(first.valid, second.valid),
          b.either(condition.overflowed,
                   pick(first.overflowed, second.overflowed))};
}

Expanded Expander::expandGroup(GroupOp op) {
  Value where = op.getWhere() ? get(op.getWhere()).isTrue : yes;
  SmallVector<Value> values;
  if (op.getBy())
    where = b.both(where, get(op.getBy()).valid);
  for (Value value : op.getValues()) {
    where = b.both(where, get(value).valid);
    values.push_back(get(value).value);
  }
  Value by = op.getBy() ? get(op.getBy()).value : nullptr;
  return {b.create<GroupOp>(op.getKind(), values, by,
                            isConstant(where, true) ? nullptr : where,
                            op.getOver()),
          yes, no};
}

Expanded Expander::expandColumn(Operation *op) {
  return TypeSwitch<Operation *, Expanded>(op)
      .Case<AndOp, OrOp>([&](auto op) {
        return isa<MaskType>(op.getType()) ? expandLattice(op)
                                           : expandStrict(op);
      })
      .Case([&](NotOp op) {
        Expanded result = expandStrict(op), input = get(op.getInput());
        result.isTrue = input.isFalse;
        result.isFalse = input.isTrue;
        return result;
      })
      .Case([&](SelectOp op) { return expandSelect(op); })
      .Case([&](IsValidOp op) {
        Expanded input = get(op.getInput());
        return Expanded{input.valid, yes, input.overflowed};
      })
      .Case([&](OverflowedOp op) {
        return Expanded{get(op.getInput()).overflowed, yes, no};
      })
      .Case([&](NullIfOp op) {
        Expanded input = get(op.getInput()), nulls = get(op.getCondition());
        return Expanded{input.value,
                        b.both(input.valid, b.negate(nulls.isTrue)),
                        b.either(input.overflowed, nulls.overflowed)};
      })
      .Case([&](OverflowIfOp op) {
        Expanded input = get(op.getInput());
        Value marked = get(op.getCondition()).isTrue;
        return Expanded{input.value, input.valid,
                        b.either(input.overflowed, marked)};
      })
      .Case([&](FinalizeOp op) {
        auto decode =
            b.create<DecodeOp>(op.getType(), yes.getType(), op.getState());
        bool nullable = getFoldKind(op.getState().getType()).marksEmpty();
        return Expanded{decode.getResult(), nullable ? decode.getValid() : yes,
                        no};
      })
      .Case([&](GroupOp op) { return expandGroup(op); })
      .Case([&](KeepOp op) {
        return Expanded{
            b.create<KeepOp>(get(op.getInput()).isTrue, op.getOver()), yes, no};
      })
      .Case([&](MapOp op) {
        Expanded input = get(op.getInput());
        Value zero = b.constant(b.getZeroAttr(getElementType(input.value)));
        Value written = b.select(input.valid, input.value, zero);
        return Expanded{b.create<MapOp>(written, op.getOver()), yes, no};
      })
      .Default([&](Operation *op) { return expandStrict(op); });
}

void Expander::expand(Operation *op) {
  b.setInsertionPoint(op);
  b.setLoc(op->getLoc());
  if (op->getNumResults() == 1 && isPure(op)) {
    Expanded expanded = complete(expandColumn(op));
    columns[op->getResult(0)] = expanded;
    return;
  }
  for (OpOperand &operand : op->getOpOperands())
    operand.set(get(operand.get()).value);
}

namespace {
struct ExpandNulls : segfold::fold::impl::ExpandNullsBase<ExpandNulls> {
  void runOnOperation() override {
    auto expand = [](PlanOp plan) {
      auto ops = llvm::to_vector(llvm::make_pointer_range(*plan.getBody()));
      Expander expander(plan);
      for (Operation *op : ops)
        expander.expand(op);
      eraseDeadOps(*plan.getBody());
      return success();
    };
    if (failed(forEachRawPlan<>(getOperation(), "", expand)))
      signalPassFailure();
  }
};
} // namespace
