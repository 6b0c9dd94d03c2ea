// Turns a table plan into raw plans, one for each stage, and an entry.

#include "Dialect/FoldStates.h"
#include "Dialect/TypeBridge.h"
#include "Emit/ExactArithmetic.h"
#include "Emit/SinkFunctions.h"
#include "Planning/Describe.h"
#include "Planning/Staging.h"
#include "Transforms/Passes.h"

namespace segfold::fold {
#define GEN_PASS_DEF_BIND
#include "Transforms/Passes.h.inc"
} // namespace segfold::fold

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

namespace {
/// Builds one stage, with the frame that `Stage` describes.
class StageBuilder {
public:
  StageBuilder(PlanOp plan, Staging &staging, ShapeAttr shape)
      : b(plan.getLoc(), plan), arithmetic(b), staging(staging), shape(shape),
        values(staging.stages[shape.getStage()]),
        stage(b.create<PlanOp>(
            (plan.getSymName() + ".stage." + Twine(shape.getStage())).str())) {}

  void build();

private:
  Value addColumn(Type element, const Twine &name);
  Exact addInput(InputAttr input, const Twine &name);
  Value addKeys(ArrayRef<InputAttr> keys);
  Exact bind(Value column);
  Exact bindSupplied(Operation *op);
  Exact finalize(FinalizeOp op);
  Value bindFilter(Value mask);
  Value fold(GroupOp op, Value by);
  void write(Value column, SmallVectorImpl<Value> &outputs);
  Value countOverflows(Staging::Check check);

  ColumnBuilder b;
  ExactArithmetic arithmetic;
  Staging &staging;
  ShapeAttr shape;
  const Staging::StageValues &values;
  PlanOp stage;
  Value extent;
  DenseMap<Value, Exact> inputs, bound;
  DenseMap<Value, Value> states, filters;
};
} // namespace

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

Value StageBuilder::addColumn(Type element, const Twine &name) {
  return stage.addArgument(getColumnType(element), name);
}

Exact StageBuilder::addInput(InputAttr input, const Twine &name) {
  Value codes, valid = b.mask(true), column = valid;
  auto addRows = [&](Type element, const Twine &name) -> Value {
    Value argument = addColumn(element, name);
    return codes ? b.create<GatherOp>(argument, codes) : argument;
  };
  if (input.getCodes())
    codes = addColumn(input.getCodes(), name + "_codes");
  if (input.getNullCodes())
    valid = addColumn(b.getI1Type(), name + "_coded");
  if (input.getValues())
    column = addRows(input.getValues(), name);
  if (input.getNullValues())
    valid = b.both(valid, addRows(b.getI1Type(), name + "_valid"));

  column = b.createOrFold<NullIfOp>(column, b.negate(valid));
  if (!isInteger(getElementType(column)))
    return {column};
  Type narrow = input.getFits() ? input.getFits() : input.getValues();
  return {b.cast(column, narrow), Interval::of(narrow), column};
}

/// Numbers the groups. The runtime sees to it that each lies below K, which is
/// at most 2^32, so the arithmetic may wrap on the way.
Value StageBuilder::addKeys(ArrayRef<InputAttr> keys) {
  if (keys.empty())
    return nullptr;
  Type ui32 = b.getIntegerType(32, false);
  auto addNumber = [&](const Twine &name) -> Value {
    return b.create<SplatOp>(LaneType::get(ui32),
                             stage.addArgument(b.getI64Type(), name));
  };
  SmallVector<Value> columns;
  for (auto [i, key] : llvm::enumerate(keys))
    columns.push_back(addInput(key, "key" + Twine(i)).column);

  SmallVector<Value> terms;
  for (auto [i, column] : llvm::enumerate(columns)) {
    Value null = addNumber("null" + Twine(i));
    Value stride = addNumber("stride" + Twine(i));
    Value one = b.constant(ui32, 1), zero = b.constant(ui32, 0);
    Value code = isa<MaskType>(column.getType()) ? b.select(column, one, zero)
                                                 : b.cast(column, ui32);
    code = b.select(b.create<IsValidOp>(column), code, null);
    terms.push_back(i + 1 == keys.size() ? code
                                         : b.create<MulOp>(code, stride));
  }
  Value group = b.create<SubOp>(terms[0], addNumber("origin"));
  for (Value term : llvm::drop_begin(terms))
    group = b.create<AddOp>(group, term);

  Value groups = stage.addArgument(b.getI64Type(), "groups");
  if (!shape.getGroups())
    return b.create<LaneOp>(group, groups, nullptr);
  return b.create<LaneOp>(group, nullptr,
                          b.getI64IntegerAttr(shape.getGroups()));
}

//===----------------------------------------------------------------------===//
// Columns
//===----------------------------------------------------------------------===//

Exact StageBuilder::finalize(FinalizeOp op) {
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

/// The runtime has only nulls where a value overflowed: in a calendar function,
/// or in a stage that it derived the column from.
Exact StageBuilder::bindSupplied(Operation *op) {
  Exact input = inputs.lookup(op->getResult(0));
  auto mark = [&](Value overflowed) {
    input = {b.createOrFold<OverflowIfOp>(input.column, overflowed),
             input.range};
  };
  Value operand = getRowOperand(op);
  if (isa<CalendarOp>(op)) {
    Value hadValue = b.create<IsValidOp>(bind(operand).column);
    mark(b.both(hadValue, b.negate(b.create<IsValidOp>(input.column))));
  }
  if (Value source = staging.getOverflowSource(operand))
    mark(b.create<OverflowedOp>(bind(source).column));
  return input;
}

Exact StageBuilder::bind(Value column) {
  if (auto found = bound.find(column); found != bound.end())
    return found->second;
  Operation *op = column.getDefiningOp();
  Exact result;
  if (isSupplied(column)) {
    result = bindSupplied(op);
  } else if (auto constant = dyn_cast<ConstantOp>(op)) {
    result = arithmetic.constant(constant.getValue());
  } else if (auto finalized = dyn_cast<FinalizeOp>(op)) {
    result = finalize(finalized);
  } else {
    auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value operand) { return bind(operand); });
    b.setLoc(op->getLoc());
    result = arithmetic.apply(op, operands);
  }
  return bound[column] = result;
}

/// Makes each term of a conjunction false where it is null. A row that one term
/// does not select then cannot overflow in another.
Value StageBuilder::bindFilter(Value mask) {
  if (!mask || filters.contains(mask))
    return filters.lookup(mask);
  Value filter;
  if (auto conjunction = mask.getDefiningOp<AndOp>()) {
    Value lhs = bindFilter(conjunction.getLhs());
    filter = b.both(lhs, bindFilter(conjunction.getRhs()));
  } else {
    Value condition = bind(mask).column, yes = b.mask(true);
    filter = b.select(condition, yes, b.mask(false));
  }
  return filters[mask] = filter;
}

//===----------------------------------------------------------------------===//
// Outputs
//===----------------------------------------------------------------------===//

Value StageBuilder::fold(GroupOp op, Value by) {
  SmallVector<Value> operands;
  for (auto [value, storage] :
       llvm::zip_equal(op.getValues(), getRawState(op.getType()).getElements()))
    operands.push_back(arithmetic.store(bind(value), storage));
  return b.create<GroupOp>(op.getKind(), operands, by,
                           bindFilter(op.getWhere()), extent);
}

/// An overflowed value is written as null, so nothing derives from garbage.
void StageBuilder::write(Value column, SmallVectorImpl<Value> &outputs) {
  Value stored =
      arithmetic.store(bind(column), getPlainStorage(getElementType(column)));
  if (isa<MaskType>(stored.getType()))
    outputs.push_back(b.create<KeepOp>(stored, extent));
  else
    outputs.push_back(b.create<MapOp>(stored, extent));
  Value exact = b.negate(b.create<OverflowedOp>(stored));
  outputs.push_back(
      b.create<KeepOp>(b.both(b.create<IsValidOp>(stored), exact), extent));
}

Value StageBuilder::countOverflows(Staging::Check check) {
  bool isFilter = check.isFilter && isa<MaskType>(check.column.getType());
  Value overflowed = b.create<OverflowedOp>(
      isFilter ? bindFilter(check.column) : bind(check.column).column);
  if (check.where)
    overflowed = b.both(bindFilter(check.where), overflowed);
  return b.create<GroupOp>(Kind::Count, ValueRange(), nullptr, overflowed,
                           extent);
}

void StageBuilder::build() {
  b.setInsertionPointToStart(stage.getBody());
  bool isScan = shape.getStage() == Program::kScanStage;
  bool isOverGroups =
      staging.program.stages[shape.getStage()].domain == kGroupDomain;
  ArrayRef<GroupOp> folds = staging.half.folds;
  stage.setRecord(isScan || isOverGroups ? folds.size() : 0);
  if (isOverGroups)
    for (auto [i, fold] : llvm::enumerate(folds))
      states[GroupOp(fold)] = stage.addArgument(
          getRawState(GroupOp(fold).getType()), "state" + Twine(i));
  for (auto [column, input] : llvm::zip(values.inputs, shape.getInputs()))
    inputs[column] = addInput(input, describe(column));
  Value by = addKeys(shape.getInputs().drop_front(values.inputs.size()));
  extent = stage.addArgument(b.getType<ExtentType>(), "rows");

  SmallVector<Value> outputs;
  if (isScan)
    for (GroupOp op : folds)
      outputs.push_back(fold(op, by));
  for (Value column : values.outputs)
    write(column, outputs);
  for (Staging::Check check : values.checks)
    outputs.push_back(countOverflows(check));
  b.create<ReturnOp>(outputs);
  eraseDeadOps(*stage.getBody());
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

/// Returns the shape of plain columns that may hold anything.
static ShapeAttr getDefaultShape(MLIRContext *context, const Program &program,
                                 unsigned stage) {
  constexpr Storage ui32 = {Storage::Kind::Unsigned, 32};
  Shape shape{stage};
  for (auto [index, need] : program.stages[stage].inputs) {
    const Supply &supply = program.supplies[index];
    bool isGathered = supply.kind == Supply::Kind::Gather;
    shape.inputs.push_back({.values = need != Stage::Need::Validity
                                          ? supply.type.getStorage()
                                          : Storage(),
                            .codes = isGathered ? ui32 : Storage(),
                            .nullValues = true,
                            .nullCodes = isGathered});
  }
  if (stage == Program::kScanStage)
    shape.inputs.resize(shape.inputs.size() + program.keys.size(), {ui32});
  return importShape(context, shape);
}

static bool canHold(Type storage, Type element) {
  if (!storage || !isInteger(getPlainStorage(element)))
    return storage == getPlainStorage(element);
  return isInteger(storage) && !storage.isInteger(256);
}

static bool isIdle(const Program &program, unsigned stage) {
  return stage != Program::kScanStage &&
         program.stages[stage].outputs.empty() &&
         program.stages[stage].checks.empty();
}

static LogicalResult verifyShape(PlanOp plan, Staging &staging,
                                 ShapeAttr shape) {
  const Program &program = staging.program;
  unsigned stage = shape.getStage();
  if (stage >= program.stages.size() || isIdle(program, stage))
    return plan.emitOpError("has nothing to compile for stage ") << stage;
  ArrayRef<Value> columns = staging.stages[stage].inputs;
  ArrayRef<InputAttr> inputs = shape.getInputs();
  size_t keys = stage == Program::kScanStage ? program.keys.size() : 0;
  if (inputs.size() != columns.size() + keys &&
      inputs.size() != columns.size() + std::min<size_t>(keys, 1))
    return plan.emitOpError("expected a shape of ")
           << columns.size() + keys << " inputs, got " << inputs.size();
  for (auto [i, input] : llvm::enumerate(inputs)) {
    Type values = input.getValues();
    bool suits = values && !isFloat(values);
    if (i < columns.size())
      suits = program.stages[stage].inputs[i].need == Stage::Need::Validity ||
              canHold(values, getElementType(columns[i]));
    if (!suits || (input.getFits() && input.getFits().getWidth() > 64))
      return plan.emitOpError("cannot read input ") << i << " as " << input;
  }
  return success();
}

static void buildEntry(PlanOp plan, Staging &staging) {
  SmallVector<Type> states;
  for (GroupOp fold : staging.half.folds)
    states.push_back(getRawState(fold.getType()));
  Emitter e(plan.getLoc(), plan);
  StringRef name = plan.getSymName();
  StringRef seed = emitSeedFunction(e, name + ".seed", states).getSymName();
  StringRef merge = emitMergeFunction(e, name + ".merge", states).getSymName();
  e.create<EntryOp>(name, seed, merge, staging.program.compactions.size());
}

namespace {
struct Bind : segfold::fold::impl::BindBase<Bind> {
  using Base::Base;

  LogicalResult bind(PlanOp plan) {
    Staging staging(plan);
    if (ShapeAttr shape = plan.getShapeAttr()) {
      if (failed(verifyShape(plan, staging, shape)))
        return failure();
      StageBuilder(plan, staging, shape).build();
    } else {
      for (unsigned i = 0; i < staging.stages.size() && !entryOnly; ++i)
        if (!isIdle(staging.program, i))
          StageBuilder(plan, staging,
                       getDefaultShape(&getContext(), staging.program, i))
              .build();
      buildEntry(plan, staging);
    }
    plan.erase();
    return success();
  }

  void runOnOperation() override {
    for (PlanOp plan : llvm::to_vector(getOperation().getOps<PlanOp>()))
      if (plan.isTablePlan() && failed(bind(plan)))
        return signalPassFailure();
  }
};
} // namespace
