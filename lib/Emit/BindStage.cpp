// Turns a stage into the raw plan for one shape.

#include "Emit/BindStage.h"

#include "Dialect/FoldStates.h"
#include "Dialect/TypeBridge.h"
#include "Emit/ExactArithmetic.h"

#include <map>

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

using Role = FrameEntry::Role;

namespace {
class StageBinder {
public:
  StageBinder(StageOp stage, ShapeAttr shape)
      : b(stage.getLoc(), stage), arithmetic(b), stage(stage), shape(shape),
        plan(b.create<PlanOp>(stage.getSymName())) {}

  void build(ArrayRef<FrameEntry> frame);

private:
  void addArgument(FrameEntry entry);
  /// Returns null for an entry that the frame lacks.
  Value get(Role role, unsigned index = 0) { return entries[{role, index}]; }
  Exact readInput(unsigned index);
  Exact readLiteral(LiteralOp op);
  Value numberGroups();
  Exact finalize(FinalizeOp op);
  Value bindFilter(Value mask);
  Value fold(GroupOp op, Value by);
  void write(Value column, unsigned index);
  Value countOverflows(CheckOp check);

  ColumnBuilder b;
  ExactArithmetic arithmetic;
  StageOp stage;
  ShapeAttr shape;
  PlanOp plan;
  std::map<std::pair<Role, unsigned>, Value> entries;
  /// By the stage's values.
  DenseMap<Value, Exact> bound;
  DenseMap<Value, Value> states, filters;
};
} // namespace

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

void StageBinder::addArgument(FrameEntry entry) {
  auto [role, index] = entry;
  Value &argument = entries[{role, index}];
  auto addColumn = [&, index = index](Type element, StringRef suffix) {
    ArrayRef<BlockArgument> inputs = stage.getInputs();
    std::string name =
        index < inputs.size()
            ? cast<StringAttr>(stage.getNames()[inputs[index].getArgNumber()])
                  .str()
            : "key" + std::to_string(index - inputs.size());
    argument = plan.addArgument(getColumnType(element), name + suffix);
  };
  auto addNumber = [&](const Twine &name) {
    argument = plan.addArgument(b.getI64Type(), name);
  };
  switch (role) {
  case Role::Codes:
    return addColumn(shape.getInputs()[index].getCodes(), "_codes");
  case Role::CodeValidity:
    return addColumn(b.getI1Type(), "_coded");
  case Role::Values:
    return addColumn(shape.getInputs()[index].getValues(), "");
  case Role::Validity:
    return addColumn(b.getI1Type(), "_valid");
  case Role::NullCode:
    return addNumber("null" + Twine(index));
  case Role::Stride:
    return addNumber("stride" + Twine(index));
  case Role::Origin:
    return addNumber("origin");
  case Role::GroupCount:
    return addNumber("groups");
  case Role::Literal:
    return addNumber("literal" + Twine(index));
  case Role::Extent:
    argument = plan.addArgument(b.getType<ExtentType>(), "rows");
    return;
  case Role::Records:
    for (BlockArgument state : stage.getBody()->getArguments())
      if (auto type = dyn_cast<StateType>(state.getType()))
        states[state] = plan.addArgument(getRawState(type),
                                         "state" + Twine(state.getArgNumber()));
    return;
  case Role::OutputValues:
  case Role::OutputValidity:
  case Role::Overflows:
    llvm_unreachable("outputs follow the extent");
  }
}

static Type getLaneElement(IntegerType fits) {
  return IntegerType::get(fits.getContext(), llvm::bit_ceil(fits.getWidth()),
                          fits.getSignedness());
}

Exact StageBinder::readInput(unsigned index) {
  InputAttr input = shape.getInputs()[index];
  Value codes = get(Role::Codes, index), yes = b.mask(true);
  auto getRows = [&](Role role) -> Value {
    Value argument = get(role, index);
    if (!argument)
      return yes;
    return codes ? b.create<GatherOp>(argument, codes) : argument;
  };
  Value column = getRows(Role::Values);
  Value coded = get(Role::CodeValidity, index);
  Value valid = b.both(coded ? coded : yes, getRows(Role::Validity));
  column = b.createOrFold<NullIfOp>(column, b.negate(valid));
  if (!isInteger(getElementType(column)))
    return {column};
  auto fits =
      cast<IntegerType>(input.getFits() ? input.getFits() : input.getValues());
  return {b.cast(column, getLaneElement(fits)), Interval::of(fits), column};
}

Exact StageBinder::readLiteral(LiteralOp op) {
  unsigned index = cast<BlockArgument>(op.getValue()).getArgNumber() -
                   stage.getLiterals()[0].getArgNumber();
  auto splat = [&](Type element) -> Value {
    return b.create<LiteralOp>(LaneType::get(element),
                               get(Role::Literal, index));
  };
  Type storage = getStorageType(getElementType(op));
  if (isFloat(storage))
    return {splat(storage)};
  if (!shape.getLiterals().empty())
    storage = shape.getLiterals()[index];
  else if (storage.getIntOrFloatBitWidth() >= 64)
    storage = getSignedType(b.getContext(), 64);
  return {splat(getLaneElement(cast<IntegerType>(storage))),
          Interval::of(storage)};
}

/// The runtime sees to it that each group's number lies below K, which is at
/// most 2^32, so the arithmetic may wrap on the way.
Value StageBinder::numberGroups() {
  size_t inputs = stage.getInputs().size();
  size_t keys = shape.getInputs().size() - inputs;
  if (!keys)
    return nullptr;
  Type ui32 = b.getIntegerType(32, false);
  auto getNumber = [&](Role role, unsigned index) -> Value {
    return b.create<SplatOp>(LaneType::get(ui32), get(role, index));
  };
  SmallVector<Value> terms;
  for (unsigned key = 0; key < keys; ++key) {
    Value column = readInput(inputs + key).column;
    Value null = getNumber(Role::NullCode, key);
    Value stride = getNumber(Role::Stride, key);
    Value one = b.constant(ui32, 1), zero = b.constant(ui32, 0);
    Value code = isa<MaskType>(column.getType()) ? b.select(column, one, zero)
                                                 : b.cast(column, ui32);
    code = b.select(b.create<IsValidOp>(column), code, null);
    terms.push_back(key + 1 == keys ? code : b.create<MulOp>(code, stride));
  }
  Value group = b.create<SubOp>(terms[0], getNumber(Role::Origin, 0));
  for (Value term : llvm::drop_begin(terms))
    group = b.create<AddOp>(group, term);
  if (!shape.getGroups())
    return b.create<LaneOp>(group, get(Role::GroupCount), nullptr);
  return b.create<LaneOp>(group, nullptr,
                          b.getI64IntegerAttr(shape.getGroups()));
}

//===----------------------------------------------------------------------===//
// Columns
//===----------------------------------------------------------------------===//

Exact StageBinder::finalize(FinalizeOp op) {
  Value state = states.lookup(op.getState());
  auto type = cast<StateType>(state.getType());
  Type element = getFinalType(type);
  if (!isInteger(element))
    return {b.create<FinalizeOp>(getColumnType(element), state)};
  if (!isExactSum(type))
    return {b.create<FinalizeOp>(getColumnType(element), state),
            Interval::of(element)};
  Type slot = getSignedType(b.getContext(), 8 * getSlotBytes(type));
  return arithmetic.fit(
      {b.create<FinalizeOp>(LaneType::get(slot), state), Interval::of(slot)},
      getElementType(op.getType()));
}

/// Makes each term of a conjunction false where it is null. A row that one term
/// does not select then cannot overflow in another.
Value StageBinder::bindFilter(Value mask) {
  if (!mask || filters.contains(mask))
    return filters.lookup(mask);
  Value filter;
  if (auto conjunction = mask.getDefiningOp<AndOp>()) {
    Value lhs = bindFilter(conjunction.getLhs());
    filter = b.both(lhs, bindFilter(conjunction.getRhs()));
  } else {
    Value condition = bound.at(mask).column, yes = b.mask(true);
    filter = b.select(condition, yes, b.mask(false));
  }
  return filters[mask] = filter;
}

//===----------------------------------------------------------------------===//
// Outputs
//===----------------------------------------------------------------------===//

Value StageBinder::fold(GroupOp op, Value by) {
  SmallVector<Value> operands;
  for (auto [value, storage] :
       llvm::zip_equal(op.getValues(), getRawState(op.getType()).getElements()))
    operands.push_back(arithmetic.store(bound.at(value), storage));
  return b.create<GroupOp>(op.getKind(), operands, by,
                           bindFilter(op.getWhere()), get(Role::Extent));
}

/// An overflowed value is written as null, so nothing derives from garbage.
void StageBinder::write(Value column, unsigned index) {
  Value extent = get(Role::Extent);
  Value stored = arithmetic.store(bound.at(column),
                                  getPlainStorage(getElementType(column)));
  entries[{Role::OutputValues, index}] =
      isa<MaskType>(stored.getType()) ? Value(b.create<KeepOp>(stored, extent))
                                      : b.create<MapOp>(stored, extent);
  Value exact = b.negate(b.create<OverflowedOp>(stored));
  entries[{Role::OutputValidity, index}] =
      b.create<KeepOp>(b.both(b.create<IsValidOp>(stored), exact), extent);
}

Value StageBinder::countOverflows(CheckOp check) {
  Value input = check.getInput();
  Value overflowed =
      b.create<OverflowedOp>(check.getFilter() && isa<MaskType>(input.getType())
                                 ? bindFilter(input)
                                 : bound.at(input).column);
  if (check.getWhere())
    overflowed = b.both(bindFilter(check.getWhere()), overflowed);
  return b.create<GroupOp>(Kind::Count, ValueRange(), nullptr, overflowed,
                           get(Role::Extent));
}

void StageBinder::build(ArrayRef<FrameEntry> frame) {
  b.setInsertionPointToStart(plan.getBody());
  for (; !get(Role::Extent); frame = frame.drop_front())
    addArgument(frame.front());
  for (auto [index, input] : llvm::enumerate(stage.getInputs()))
    bound[input] = readInput(index);
  Value by = numberGroups();

  unsigned checks = 0;
  for (Operation &op : stage.getBody()->without_terminator()) {
    b.setLoc(op.getLoc());
    if (auto group = dyn_cast<GroupOp>(op)) {
      states[group] = fold(group, by);
    } else if (auto check = dyn_cast<CheckOp>(op)) {
      entries[{Role::Overflows, checks++}] = countOverflows(check);
    } else if (auto literal = dyn_cast<LiteralOp>(op)) {
      bound[literal] = readLiteral(literal);
    } else if (auto finalized = dyn_cast<FinalizeOp>(op)) {
      bound[finalized] = finalize(finalized);
    } else {
      auto operands = llvm::map_to_vector(
          op.getOperands(), [&](Value operand) { return bound.at(operand); });
      bound[op.getResult(0)] = arithmetic.apply(cast<RowOp>(op), operands);
    }
  }

  ValueRange yielded = stage.getBody()->getTerminator()->getOperands();
  size_t slots = stage.getBody()->getNumArguments() - stage.getInputs().size() -
                 stage.getLiterals().size();
  SmallVector<Value> outputs;
  for (auto [role, index] : frame) {
    if (role == Role::Records) {
      slots = yielded.size();
      for (Value state : yielded)
        outputs.push_back(states.at(state));
      continue;
    }
    if (role == Role::OutputValues)
      write(yielded[index], index);
    outputs.push_back(get(role, index));
  }
  plan.setRecord(slots);
  b.create<ReturnOp>(outputs);
  eraseDeadOps(*plan.getBody());
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

static bool canStore(Type storage, Type element) {
  if (!storage || !isInteger(getPlainStorage(element)))
    return storage == getPlainStorage(element);
  return isInteger(storage) && !storage.isInteger(256);
}

static LogicalResult verifyShape(StageOp stage, const StageSignature &signature,
                                 ShapeAttr shape) {
  ArrayRef<BlockArgument> columns = stage.getInputs();
  ArrayRef<InputAttr> inputs = shape.getInputs();
  size_t keys = stage.getKeys();
  // The runtime may number the groups itself, or fold into just one.
  if (!llvm::is_contained({keys, std::min<size_t>(keys, 1), size_t{0}},
                          inputs.size() - columns.size()))
    return stage.emitOpError("expected a shape of ")
           << columns.size() + keys << " inputs, got " << inputs.size();
  for (auto [i, input] : llvm::enumerate(inputs)) {
    Type values = input.getValues();
    bool suits = values && !isFloat(values);
    if (i < columns.size())
      suits = (!values && signature.inputs[i] == Need::Validity) ||
              canStore(values, getElementType(columns[i]));
    if (!suits || (input.getFits() && input.getFits().getWidth() > 64))
      return stage.emitOpError("cannot read input ") << i << " as " << input;
  }
  auto holds = [](Type type, Value literal) {
    if (isFloat(getElementType(literal.user_begin()->getResult(0))))
      return type.isF64();
    auto integer = dyn_cast<IntegerType>(type);
    return integer && !integer.isSignless() && integer.getWidth() >= 8 &&
           integer.getWidth() <= 64;
  };
  if (!shape.getLiterals().empty() &&
      !llvm::all_of_zip(shape.getLiterals(), stage.getLiterals(), holds))
    return stage.emitOpError("expected a type that can hold each of its ")
           << signature.literals << " literals, got " << shape.getLiterals();
  return success();
}

LogicalResult fold::bindStage(StageOp stage, ShapeAttr shape) {
  StageSignature signature = stage.getSignature();
  if (failed(verifyShape(stage, signature, shape)))
    return failure();
  StageBinder(stage, shape).build(layOutFrame(signature, exportShape(shape)));
  stage.erase();
  return success();
}
