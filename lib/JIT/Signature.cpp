// Reads from a raw plan what it needs of its caller.

#include "JIT/Signature.h"

#include "Dialect/FoldStates.h"
#include "Emit/Bundle.h"
#include "Support/Fail.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

static Signature::Port getPort(Type type, std::string name) {
  if (auto state = dyn_cast<StateType>(type))
    return {name, getSlotType(state).isF64() ? ValueType::F64 : ValueType::SI64,
            getSlotBytes(state) / 8};
  if (isa<ExtentType, IntegerType>(type))
    return {name,
            isa<ExtentType>(type) ? ValueType::Extent : ValueType::Number};
  if (isa<MaskType>(type))
    return {name, ValueType::Mask};
  Type element = getElementType(type);
  unsigned width = element.getIntOrFloatBitWidth();
  if (width > 64)
    fail(ErrorCode::Unsupported,
         "expected values of at most 64 bits in {0}, got {1}", name, width);
  if (isFloat(element))
    return {name, width == 32 ? ValueType::F32 : ValueType::F64};
  auto first = element.isSignedInteger() ? ValueType::SI8 : ValueType::UI8;
  return {name, static_cast<ValueType>(static_cast<unsigned>(first) +
                                       llvm::Log2_32(width / 8))};
}

static Signature::Groups getGroups(Value address) {
  GroupCount count = getGroupCount(address);
  Signature::Groups groups{count.factor, {}};
  for (Value argument : count.arguments)
    groups.arguments.push_back(cast<BlockArgument>(argument).getArgNumber());
  return groups;
}

static void addParts(Value state, Signature::Sink &sink) {
  if (auto merge = state.getDefiningOp<MergeOp>()) {
    addParts(merge.getLhs(), sink);
    addParts(merge.getRhs(), sink);
  } else if (auto group = state.getDefiningOp<GroupOp>()) {
    sink.folds.push_back(getGroups(group.getBy()));
    sink.isKeyed |= group.getBy() != nullptr;
  } else {
    sink.states.push_back(cast<BlockArgument>(state).getArgNumber());
    sink.isKeyed = true;
  }
}

/// Returns the values that the outputs read at the extent's rows.
static DenseSet<Value> getReadByRow(PlanOp plan) {
  DenseSet<Value> read;
  read.insert_range(plan.getBody()->getTerminator()->getOperands());
  DenseSet<Value> byRow;
  for (Operation &op : llvm::reverse(plan.getBody()->without_terminator())) {
    if (!read.contains(op.getResult(0)))
      continue;
    for (OpOperand &use : op.getOpOperands()) {
      if (isForeignUse(use) || (isa<ViaOp>(op) && use.getOperandNumber() == 1))
        continue;
      read.insert(use.get());
      if (getElementType(use.get()) || isa<FinalizeOp>(op))
        byRow.insert(use.get());
    }
  }
  return byRow;
}

Signature::Signature(PlanOp plan) {
  DenseSet<Value> byRow = getReadByRow(plan);
  for (BlockArgument argument : plan.getBody()->getArguments()) {
    unsigned index = argument.getArgNumber();
    arguments.push_back(
        getPort(argument.getType(),
                llvm::formatv("argument '{0}'", plan.getArgumentName(index))));
    arguments.back().isByRow = byRow.contains(argument);
    if (isa<ExtentType>(argument.getType()))
      extent = index;
  }

  ValueRange results = plan.getBody()->getTerminator()->getOperands();
  if (results.size() > kMaxArguments)
    fail(ErrorCode::Limit, "expected at most {0} outputs, got {1}",
         kMaxArguments, results.size());
  DenseMap<Type, unsigned> firstOfType;
  for (auto [index, result] : llvm::enumerate(results)) {
    std::string name = llvm::formatv("output {0}", index);
    if (auto written = dyn_cast<OutputType>(result.getType())) {
      outputs.push_back({getPort(written.getColumn(), name)});
      outputs.back().isByRow = true;
      continue;
    }
    Sink &sink = outputs.emplace_back(getPort(result.getType(), name));
    addParts(result, sink);
    sink.functions =
        firstOfType.try_emplace(result.getType(), index).first->second;
    if (!sink.folds.empty())
      sink.maxRows =
          getRowBound(cast<StateType>(result.getType())) / sink.folds.size();
  }

  for (Operation &op : *plan.getBody())
    if (isa<LaneOp, PairOp>(op))
      if (Groups groups = getGroups(op.getResult(0)); !groups.arguments.empty())
        addresses.push_back(groups);
}
