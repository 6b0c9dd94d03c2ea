// Turns constants into literals, and reads those back.

#include "Planning/Literals.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

/// Returns the number that stands for a constant in the frame, if one can.
static std::optional<int64_t> encode(Attribute constant) {
  if (auto real = dyn_cast<FloatAttr>(constant))
    return llvm::bit_cast<int64_t>(real.getValueAsDouble());
  return cast<IntegerAttr>(constant).getAPSInt().tryExtValue();
}

static bool isIntegerDivisor(OpOperand &use) {
  return isa<DivOp, RemOp>(use.getOwner()) && use.getOperandNumber() == 1 &&
         !isFloat(getElementType(use.get()));
}

/// Division by a constant is done in vectors. And if the quotient is multiplied
/// by it again, only its exact value shows that the product fits.
static bool shapesTheCode(OpOperand &use) {
  return isIntegerDivisor(use) ||
         (isa<MulOp>(use.getOwner()) &&
          llvm::any_of(use.get().getUses(), isIntegerDivisor));
}

static bool canHoist(OpOperand &use) {
  auto constant = use.get().getDefiningOp<ConstantOp>();
  return constant && isa<LaneType>(constant.getType()) &&
         isa<CompareOp, AddOp, SubOp, MulOp, DivOp, RemOp, SelectOp, CastOp,
             GroupOp, YieldOp>(use.getOwner()) &&
         encode(constant.getValue()) && !shapesTheCode(use);
}

ArrayAttr fold::hoistLiterals(StageOp stage) {
  Block &body = *stage.getBody();
  OpBuilder b(stage);
  SmallVector<Attribute> values, names(stage.getNames().getValue());
  for (Operation &op : body)
    for (OpOperand &use : op.getOpOperands()) {
      if (!canHoist(use))
        continue;
      auto constant = use.get().getDefiningOp<ConstantOp>();
      names.push_back(b.getStringAttr("literal" + Twine(values.size())));
      values.push_back(constant.getValue());
      b.setInsertionPoint(&op);
      use.set(
          b.create<LiteralOp>(constant.getLoc(), constant.getType(),
                              body.addArgument(b.getI64Type(), op.getLoc())));
      if (constant->use_empty())
        constant.erase();
    }
  stage.setNamesAttr(b.getArrayAttr(names));
  return values.empty() ? nullptr : b.getArrayAttr(values);
}

Attribute fold::findConstant(Value column, RunOp run) {
  if (auto literal = column.getDefiningOp<LiteralOp>()) {
    unsigned argument = cast<BlockArgument>(literal.getValue()).getArgNumber();
    return run.getLiteralValues()[argument - run.getInputs().size()];
  }
  Attribute constant;
  return matchPattern(column, m_Constant(&constant)) ? constant : nullptr;
}

std::vector<Literal> fold::exportLiterals(StageOp stage, RunOp run) {
  std::vector<Literal> literals;
  ArrayRef<BlockArgument> inputs = stage.getInputs();
  for (auto [argument, value] :
       llvm::zip_equal(stage.getLiterals(), run.getLiteralValues())) {
    Literal &literal = literals.emplace_back(encode(value).value_or(0),
                                             Literal::Use::Computed);
    OpOperand &use = *argument.user_begin()->use_begin();
    if (isa<FloatAttr>(value)) {
      literal.use = Literal::Use::Real;
    } else if (isa<CompareOp>(use.getOwner())) {
      literal.use = Literal::Use::Compared;
      if (auto other = dyn_cast<BlockArgument>(
              use.getOwner()->getOperand(1 - use.getOperandNumber())))
        literal.input = other.getArgNumber() - inputs[0].getArgNumber();
    }
  }
  return literals;
}
