// Reads from a raw plan what it needs of its caller.

#include "JIT/Signature.h"

#include "Dialect/FoldStates.h"
#include "Emit/Bundle.h"
#include "Support/Fail.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

ValueTypeInfo segfold::getInfo(ValueType type) {
  static constexpr auto kTypes =
      std::to_array<ValueTypeInfo>({{"int8 values", "int8_t", 1},
                                    {"int16 values", "int16_t", 2},
                                    {"int32 values", "int32_t", 4},
                                    {"int64 values", "int64_t", 8},
                                    {"uint8 values", "uint8_t", 1},
                                    {"uint16 values", "uint16_t", 2},
                                    {"uint32 values", "uint32_t", 4},
                                    {"uint64 values", "uint64_t", 8},
                                    {"float values", "float", 4},
                                    {"double values", "double", 8},
                                    {"a mask", "uint64_t", 8},
                                    {"an extent", "uint64_t", 0},
                                    {"an integer", "int64_t", 0},
                                    {"a floating-point number", "double", 0},
                                    {"an unknown type", "", 0}});
  return kTypes[std::min(static_cast<size_t>(type), kTypes.size() - 1)];
}

/// An integer of more than 64 bits gives `SI64`.
static ValueType exportElement(Type element) {
  unsigned width = std::min(64U, element.getIntOrFloatBitWidth());
  if (width == 1)
    return ValueType::Mask;
  if (isFloat(element))
    return width == 32 ? ValueType::F32 : ValueType::F64;
  auto first = element.isSignedInteger() ? ValueType::SI8 : ValueType::UI8;
  return static_cast<ValueType>(static_cast<unsigned>(first) +
                                llvm::Log2_32(width / 8));
}

Signature::Parameter Signature::describe(ValueType type, std::string subject) {
  Parameter port{{.type = type}, std::move(subject)};
  port.stepBytes = port.valueBytes = getInfo(type).bytes;
  port.maxSize = (uint64_t{1} << 60) - 1;
  return port;
}

static Signature::Parameter describeType(Type type, std::string subject) {
  if (auto state = dyn_cast<StateType>(type)) {
    Signature::Parameter slots =
        Signature::describe(state.getKind() == Kind::Scatter ? ValueType::Mask
                            : getSlotType(state).isF64()     ? ValueType::F64
                                                             : ValueType::SI64,
                            subject);
    slots.slotWords = getSlotBytes(state) / 8;
    slots.stepBytes = getSlotBytes(state);
    return slots;
  }
  Type element = getElementType(type);
  if (!element)
    return Signature::describe(isa<ExtentType>(type) ? ValueType::Extent
                               : type.isF64()        ? ValueType::Real
                                                     : ValueType::Number,
                               subject);
  if (unsigned width = element.getIntOrFloatBitWidth(); width > 64)
    fail(ErrorCode::Unsupported,
         "expected values of at most 64 bits in {0}, got {1}", subject, width);
  return Signature::describe(exportElement(element), subject);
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

std::optional<uint64_t> Signature::Sink::getFixedGroups() const {
  for (const Groups &groups : folds)
    if (groups.arguments.empty())
      return groups.factor;
  return std::nullopt;
}

static Signature::Sink describeFold(Value result, std::string subject) {
  auto state = cast<StateType>(result.getType());
  Signature::Sink sink{describeType(state, subject), &getFoldKind(state),
                       getSlotLayout(state)};
  addParts(result, sink);
  if (!sink.folds.empty())
    sink.maxRows = getRowBound(state) / sink.folds.size();
  if (!sink.kind->givesStatistics())
    sink.finalType = exportElement(getFinalType(state));
  return sink;
}

Signature::Signature(PlanOp plan) : name(plan.getSymName()) {
  DenseSet<Value> byRow = getReadByRow(plan);
  for (BlockArgument argument : plan.getBody()->getArguments()) {
    unsigned index = argument.getArgNumber();
    StringRef given = plan.getArgumentName(index);
    Parameter &parameter = arguments.emplace_back(describeType(
        argument.getType(), llvm::formatv("argument '{0}'", given)));
    parameter.name = given;
    parameter.isByRow = byRow.contains(argument);
    if (uint64_t stride = plan.getArgumentStride(index).value_or(0);
        stride > parameter.valueBytes) {
      parameter.stepBytes = parameter.stride = stride;
      parameter.gapBytes = stride - parameter.valueBytes;
      parameter.maxSize /= stride;
    }
    if (isa<ExtentType>(argument.getType()))
      extent = index;
  }

  ValueRange results = plan.getBody()->getTerminator()->getOperands();
  if (results.size() > kMaxArguments)
    fail(ErrorCode::Limit, "expected at most {0} outputs, got {1}",
         kMaxArguments, results.size());
  DenseMap<Type, unsigned> firstOfType;
  for (auto [index, result] : llvm::enumerate(results)) {
    std::string subject = llvm::formatv("output {0}", index);
    auto written = dyn_cast<OutputType>(result.getType());
    Sink &sink = outputs.emplace_back(
        written ? Sink{describeType(written.getColumn(), subject)}
                : describeFold(result, subject));
    sink.name = nameOutput(result.getType());
    sink.isByRow = written != nullptr;
    sink.functions =
        firstOfType.try_emplace(result.getType(), index).first->second;
    if (extent && !sink.states.empty() && !sink.kind->isIdempotent())
      repeatsState = index;
  }

  for (Operation &op : *plan.getBody())
    if (isa<LaneOp, PairOp>(op))
      if (Groups groups = getGroups(op.getResult(0)); !groups.arguments.empty())
        addresses.push_back(groups);
}
