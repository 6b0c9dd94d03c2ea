// Verifies stages, and works out what they take and give.

#include "Dialect/TypeBridge.h"
#include "Dialect/Verifiers.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

static bool isStateValue(Value value) {
  return isa<StateType>(value.getType());
}

static bool isLiteralArgument(Value value) {
  return value.getType().isSignlessInteger(64);
}

ArrayRef<BlockArgument> StageOp::getInputs() {
  return ArrayRef<BlockArgument>(getBody()->getArguments())
      .drop_while(isStateValue)
      .take_until(isLiteralArgument);
}

ArrayRef<BlockArgument> StageOp::getLiterals() {
  return ArrayRef<BlockArgument>(getBody()->getArguments())
      .drop_until(isLiteralArgument);
}

static bool takesStates(StageOp stage) {
  return llvm::any_of(stage.getBody()->getArguments(), isStateValue);
}

Need fold::getNeedOfOverflow(Value column) {
  // An argument has only the marks that the stage puts on it.
  return isa<BlockArgument>(column) || column.getDefiningOp<OverflowIfOp>()
             ? Need::Validity
             : Need::Range;
}

StageSignature StageOp::getSignature() {
  StageSignature signature;
  DenseMap<Value, Need> needs;
  for (Operation &op : llvm::reverse(*getBody())) {
    Need need = Need::Range;
    if (auto row = dyn_cast<RowOp>(op)) {
      need = row.getOperandNeed(needs.lookup(op.getResult(0)));
    } else if (auto check = dyn_cast<CheckOp>(op)) {
      ++signature.checks;
      need = getNeedOfOverflow(check.getInput());
      if (check.getWhere())
        needs[check.getWhere()] = Need::Range;
    }
    for (Value operand : op.getOperands())
      needs[operand] = std::max(needs.lookup(operand), need);
  }
  for (Value input : getInputs())
    signature.inputs.push_back(
        isBytes(getElementType(input)) ? Need::Validity : needs.lookup(input));
  signature.literals = getLiterals().size();
  if (takesStates(*this))
    signature.records = StageSignature::Records::Read;
  for (Value output : getBody()->getTerminator()->getOperands())
    if (isStateValue(output))
      signature.records = StageSignature::Records::Updated;
    else
      signature.outputs.push_back(exportType(getElementType(output)));
  return signature;
}

static LogicalResult verifyStageOp(Operation *op) {
  if (!isa<RowOp, GroupOp, CheckOp, YieldOp>(op) || isa<GatherOp>(op) ||
      (isa<ConstantOp>(op) && isBytes(getElementType(op->getResult(0)))))
    return op->emitOpError("is not expected in a stage");
  if (isa<FinalizeOp>(op) && !isa<BlockArgument>(op->getOperand(0)))
    return op->emitOpError("expected the state to be an argument of the stage");
  return verifyExactTypes(op);
}

LogicalResult StageOp::verifyRegions() {
  if (getNames().size() != getBody()->getNumArguments())
    return emitOpError("expected a name for each argument");
  for (Value input : getInputs())
    if (Type element = getElementType(input);
        !element || element.isInteger(256))
      return emitOpError("expected states and then columns, got ")
             << input.getType();
  for (Value literal : getLiterals())
    if (!isLiteralArgument(literal) || !literal.hasOneUse() ||
        !isa<LiteralOp>(*literal.user_begin()))
      return emitOpError("expected each argument after the columns to be the "
                         "number of one 'fold.literal'");
  if (failed(verifyPlacement(getBodyRegion(), /*takesTables=*/true)))
    return failure();
  for (Operation &op : *getBody())
    if (failed(verifyStageOp(&op)))
      return failure();

  ValueRange outputs = getBody()->getTerminator()->getOperands();
  bool isScan = llvm::any_of(outputs, isStateValue);
  if (isScan && (takesStates(*this) || !llvm::all_of(outputs, isStateValue)))
    return emitOpError(
        "expected a scan to take no states, and yield only those");
  if (!isScan && (getKeys() || !getOps<GroupOp>().empty()))
    return emitOpError("expected keys and folds only in a scan");
  if (outputs.empty() && getOps<CheckOp>().empty())
    return emitOpError("expected an output or a check");
  return success();
}

LogicalResult BroadcastOp::verify() {
  return verifyStoredValue(*this, getValue(), getElementType(getType()));
}

LogicalResult RunOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto stage = symbols.lookupNearestSymbolFrom<StageOp>(*this, getStageAttr());
  ArrayRef<Attribute> literals = getLiteralValues();
  SmallVector<Type> arguments(getInputs().getTypes());
  arguments.append(literals.size(), IntegerType::get(getContext(), 64));
  if (!stage || !llvm::equal(arguments, stage.getBody()->getArgumentTypes()) ||
      !llvm::equal(getResultTypes(), stage.getBody()->back().getOperandTypes()))
    return emitOpError("expected ")
           << getStageAttr() << " to be a stage of these types";
  return success();
}
