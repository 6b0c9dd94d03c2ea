// Builds and verifies single ops.

#include "Dialect/FoldOps.h"

#include "Dialect/FoldStates.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

static SmallVector<Type> getElementTypes(ValueRange columns) {
  return llvm::map_to_vector(
      columns, [](Value column) { return getElementType(column); });
}

//===----------------------------------------------------------------------===//
// Plans
//===----------------------------------------------------------------------===//

template <typename Op>
static void buildWithBody(OpBuilder &builder, OperationState &state,
                          StringRef name) {
  state.addAttribute(Op::getSymNameAttrName(state.name),
                     builder.getStringAttr(name));
  state.addAttribute(Op::getNamesAttrName(state.name),
                     builder.getArrayAttr({}));
  state.addRegion()->emplaceBlock();
}

void PlanOp::build(OpBuilder &builder, OperationState &state, StringRef name) {
  buildWithBody<PlanOp>(builder, state, name);
}

void StageOp::build(OpBuilder &builder, OperationState &state, StringRef name) {
  buildWithBody<StageOp>(builder, state, name);
}

bool PlanOp::isTablePlan() {
  return llvm::any_of(getBody()->getArgumentTypes(), llvm::IsaPred<TableType>);
}

bool PlanOp::isStaged() {
  return (*this)
      ->walk([](RunOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

StringRef PlanOp::getArgumentName(unsigned index) {
  return cast<StringAttr>(getNames()[index]);
}

std::optional<uint64_t> PlanOp::getArgumentStride(unsigned index) {
  ArrayRef<int64_t> strides = getStrides().value_or(ArrayRef<int64_t>());
  if (index >= strides.size() || !strides[index])
    return std::nullopt;
  return strides[index];
}

Value PlanOp::addArgument(Type type, const Twine &name) {
  SmallVector<Attribute> names(getNames().getValue());
  names.push_back(StringAttr::get(getContext(), name));
  setNamesAttr(ArrayAttr::get(getContext(), names));
  return getBody()->addArgument(type, getLoc());
}

void SubplanOp::build(OpBuilder &builder, OperationState &state,
                      StringRef name) {
  state.addAttribute(getNameAttrName(state.name), builder.getStringAttr(name));
  state.addTypes(builder.getType<TableType>());
  state.addRegion()->emplaceBlock();
}

Value SubplanOp::addTable(Value table) {
  getTablesMutable().append(table);
  return getBody()->addArgument(table.getType(), getLoc());
}

LogicalResult SubplanOp::verify() {
  if (getTables().empty() ||
      !llvm::equal(getTables().getTypes(), getBody()->getArgumentTypes()))
    return emitOpError("expected at least one table, and an argument for each");
  return success();
}

LogicalResult ReturnOp::verify() {
  if (getOutputs().empty())
    return emitOpError("expected at least one output");
  return success();
}

StringRef fold::nameOutput(Type output) {
  if (auto state = dyn_cast<StateType>(output))
    return stringifyKind(state.getKind());
  return isa<MaskType>(cast<OutputType>(output).getColumn()) ? "keep" : "map";
}

LogicalResult ResultOp::verify() {
  if (getColumns().empty() || getNames().size() != getColumns().size())
    return emitOpError("expected at least one column and a name for each, got ")
           << getColumns().size() << " and " << getNames().size();
  if (getDescending().value_or(ArrayRef<bool>()).size() != getOrder().size() ||
      getNullsFirst().value_or(ArrayRef<bool>()).size() != getOrder().size())
    return emitOpError("expected a direction for each column in 'order'");
  if (getDistinct() &&
      (getOrder().empty() || !isBytes(getElementType(getOrder()[0]))))
    return emitOpError("expected 'distinct' to follow an order that starts "
                       "with text or bytes");
  if (getGroups() && getGroups().getType().getKind() != Kind::Count)
    return emitOpError("expected 'groups' to be a count, got ")
           << getGroups().getType();
  return success();
}

//===----------------------------------------------------------------------===//
// Columns
//===----------------------------------------------------------------------===//

LogicalResult fold::verifyStoredValue(Operation *op, Attribute value,
                                      Type element) {
  if (isBytes(element))
    return isa<StringAttr>(value)
               ? success()
               : op->emitOpError("expected a string, got ") << value;
  Type storage = getStorageType(element);
  if (!isa<IntegerAttr, FloatAttr>(value) ||
      cast<TypedAttr>(value).getType() != storage)
    return op->emitOpError("expected a number of type ")
           << storage << ", got " << value;
  auto decimal = dyn_cast<DecimalType>(element);
  if (!decimal)
    return success();
  APInt magnitude = cast<IntegerAttr>(value).getValue().sext(256).abs();
  if (magnitude.uge(
          llvm::APIntOps::pow(APInt(256, 10), decimal.getPrecision())))
    return op->emitOpError("expected at most ")
           << decimal.getPrecision() << " digits, got " << value;
  return success();
}

LogicalResult ConstantOp::verify() {
  return verifyStoredValue(*this, getValue(), getElementType(getType()));
}

LogicalResult SplatOp::verify() {
  if (getValue().getType().isF64() && !isFloat(getElementType(getType())))
    return emitOpError("expected a lane of floats for an f64, got ")
           << getType();
  return success();
}

Interval fold::getExactRange(TypedAttr constant) {
  APInt value = cast<IntegerAttr>(constant).getAPSInt().extend(Interval::kBits);
  return {value, value};
}

LogicalResult MulOp::verify() {
  Type lhs = getElementType(getLhs()), rhs = getElementType(getRhs());
  Type result = getElementType(getType());
  if (!llvm::all_of(ArrayRef{lhs, rhs, result}, llvm::IsaPred<DecimalType>)) {
    if (lhs != rhs || lhs != result)
      return emitOpError("expected one type, or three decimals, got ")
             << lhs << ", " << rhs << " and " << result;
  } else if (getScale(result) != getScale(lhs) + getScale(rhs)) {
    return emitOpError("expected a result of scale ")
           << getScale(lhs) + getScale(rhs) << ", got " << getScale(result);
  }
  return success();
}

LogicalResult DivOp::verify() {
  if (isa<DecimalType>(getElementType(getType())))
    return emitOpError("expected integers or floats; cast decimals to f64");
  return success();
}

LogicalResult CastOp::verify() {
  Type from = getElementType(getInput()), to = getElementType(getType());
  if (isTemporal(from) && isTemporal(to)
          ? isa<TimeType>(from) == isa<TimeType>(to) &&
                isa<DurationType>(from) == isa<DurationType>(to)
          : (isNumber(from) && isNumber(to)) || isInteger(from) ||
                isInteger(to))
    return success();
  return emitOpError("cannot convert ") << from << " to " << to;
}

//===----------------------------------------------------------------------===//
// Addresses
//===----------------------------------------------------------------------===//

GroupCount fold::getGroupCount(Value address) {
  auto stated = [](auto op) -> GroupCount {
    if (op.getDynamicGroups())
      return {1, {op.getDynamicGroups()}};
    return {op.getStaticGroups().value_or(0), {}};
  };
  if (!address)
    return {};
  if (auto via = address.getDefiningOp<ViaOp>())
    return getGroupCount(via.getForeign());
  auto pair = address.getDefiningOp<PairOp>();
  if (!pair)
    return stated(address.getDefiningOp<LaneOp>());
  if (pair.getDynamicGroups() || pair.getStaticGroups())
    return stated(pair);
  GroupCount hi = getGroupCount(pair.getHi()), lo = getGroupCount(pair.getLo());
  hi.factor = llvm::SaturatingMultiply(hi.factor, lo.factor);
  llvm::append_range(hi.arguments, lo.arguments);
  return hi;
}

SmallVector<Value> fold::getPairedAddresses(Value address) {
  if (!address)
    return {};
  if (auto sets = address.getDefiningOp<SetsOp>())
    return sets.getKeys();
  auto pair = address.getDefiningOp<PairOp>();
  if (!pair)
    return {address};
  SmallVector<Value> parts = getPairedAddresses(pair.getHi());
  llvm::append_range(parts, getPairedAddresses(pair.getLo()));
  return parts;
}

template <typename Op>
static LogicalResult verifyGroups(Op op) {
  std::optional<uint64_t> groups = op.getStaticGroups();
  if (groups && op.getDynamicGroups())
    return op.emitOpError("expected one number of groups, got two");
  if (groups && (*groups == 0 || *groups > kMaxGroups))
    return op.emitOpError("expected from 1 to 2^32 groups, got ")
           << static_cast<int64_t>(*groups);
  return success();
}

LogicalResult LaneOp::verify() {
  if (!getStaticGroups() && !getDynamicGroups())
    return emitOpError("expected a number of groups");
  return verifyGroups(*this);
}

LogicalResult PairOp::verify() { return verifyGroups(*this); }

//===----------------------------------------------------------------------===//
// States
//===----------------------------------------------------------------------===//

LogicalResult GroupOp::inferReturnTypes(MLIRContext *context,
                                        std::optional<Location> loc,
                                        Adaptor adaptor,
                                        SmallVectorImpl<Type> &types) {
  // This runs before the operands' own constraints are checked.
  auto emit = [&] {
    return mlir::emitError(loc.value_or(UnknownLoc::get(context)));
  };
  SmallVector<Type> elements = getElementTypes(adaptor.getValues());
  if (llvm::is_contained(elements, Type()))
    return emit() << "expected to fold lanes or masks, got "
                  << adaptor.getValues().getTypes();
  if (failed(verifyFoldedElements(emit, adaptor.getKind(), elements)))
    return failure();
  types.push_back(StateType::get(context, adaptor.getKind(), elements));
  return success();
}

LogicalResult MergeOp::verify() {
  if (getType().getKind() == Kind::Runs)
    return emitOpError("expected a kind that merges in any order, got 'runs'; "
                       "merge neighbouring sinks from the host");
  return success();
}

static LogicalResult verifyFinalType(Operation *op, StateType state,
                                     Type column) {
  if (getFoldKind(state).givesStatistics())
    return op->emitOpError("expected a state with one value, got ")
           << state << "; 'fold.statistic' reads that";
  // A kernel has no way to refuse the count of keys that were not sorted.
  if (state.getKind() == Kind::Runs)
    return op->emitOpError("expected a kind that always has an answer, got "
                           "'runs'; finalize its sink from the host");
  Type expected = getFinalType(state), actual = getElementType(column);
  bool isIntegerSum = isExactSum(state) && isInteger(expected);
  if (actual == expected || (isIntegerSum && actual.isSignedInteger() &&
                             actual.getIntOrFloatBitWidth() >= 64))
    return success();
  return op->emitOpError("expected a result of type ")
         << getColumnType(expected) << ", got " << column;
}

LogicalResult FinalizeOp::verify() {
  return verifyFinalType(*this, getState().getType(), getType());
}

//===----------------------------------------------------------------------===//
// Lowered ops
//===----------------------------------------------------------------------===//

Interval fold::getRangeOf(Part part) {
  auto between = [](int64_t lo, int64_t hi) {
    return Interval(APInt(Interval::kBits, lo, /*isSigned=*/true),
                    APInt(Interval::kBits, hi));
  };
  if (part == Part::Band)
    return between(0, kNaNBand);
  if (part == Part::Bucket)
    return between(-kBucketBound, kBucketBound - 1);
  int64_t end = int64_t{1} << kFloatLimbBits;
  return between(part == Part::High ? -end : 0, end - 1);
}

LogicalResult DecodeOp::verify() {
  return verifyFinalType(*this, getState().getType(), getResult().getType());
}

LogicalResult BufferOp::verify() {
  if (!getStride())
    return success();
  auto state = dyn_cast<StateType>(getType());
  if (state ? state.getKind() == Kind::Scatter : !isa<LaneType>(getType()))
    return emitOpError("expected a stride only for a lane or for slots, got ")
           << getType();
  return success();
}

static LogicalResult verifySinks(Operation *op, ValueRange sinks) {
  for (Type sink : sinks.getTypes())
    if (sinks.size() > 1 && cast<StateType>(sink).getKind() == Kind::Scatter)
      return op->emitOpError("expected the sink of a scatter to be alone");
  return success();
}

LogicalResult SeedOp::verify() {
  if (getSinks().empty())
    return emitOpError("expected at least one sink");
  return verifySinks(*this, getSinks());
}

LogicalResult CombineOp::verify() {
  if (getSinks().empty() ||
      !llvm::equal(getStates().getTypes(), getSinks().getTypes()))
    return emitOpError("expected as many sinks as states, of the same types");
  return verifySinks(*this, getSinks());
}

LogicalResult UpdateOp::verify() {
  ArrayRef<Type> expected = getSink().getType().getElements();
  if (!llvm::equal(expected, getElementTypes(getValues())))
    return emitOpError("expected values of (")
           << expected << "), got (" << getElementTypes(getValues()) << ")";
  for (Type element : expected)
    if (!element.isIntOrFloat())
      return emitOpError("expected integers or floats, got ") << element;
  return success();
}

LogicalResult EntryOp::verifySymbolUses(SymbolTableCollection &symbols) {
  for (FlatSymbolRefAttr name : {getSeedAttr(), getMergeAttr()})
    if (!symbols.lookupNearestSymbolFrom(*this, name))
      return emitOpError("refers to an unknown function ") << name;
  return success();
}
