// Folds ops. Every rewrite here also holds where an operand is null.

#include "Dialect/FoldOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

static bool isZero(Attribute constant) {
  auto integer = dyn_cast_or_null<IntegerAttr>(constant);
  return integer && integer.getValue().isZero();
}

static bool isAllOnes(Attribute constant) {
  auto integer = dyn_cast_or_null<IntegerAttr>(constant);
  return integer && integer.getValue().isAllOnes();
}

static bool isMask(Value value) { return isa<MaskType>(value.getType()); }

/// Whether `to` holds every value of `from`.
static bool isWidening(Type from, Type to) {
  return isInteger(from) && isInteger(to) &&
         (to.isSignedInteger() || from.isUnsignedInteger()) &&
         getSignedWidth(from) <= getSignedWidth(to);
}

Value fold::getNarrowestSource(Value lane) {
  while (auto cast = lane.getDefiningOp<CastOp>()) {
    if (!isWidening(getElementType(cast.getInput()), getElementType(lane)))
      break;
    lane = cast.getInput();
  }
  return lane;
}

bool fold::isLess(Attribute a, Attribute b) {
  if (auto text = dyn_cast<StringAttr>(a))
    return text.compare(cast<StringAttr>(b)) < 0;
  if (auto real = dyn_cast<FloatAttr>(a))
    return real.getValue().bitcastToAPInt().ult(
        cast<FloatAttr>(b).getValue().bitcastToAPInt());
  auto integer = cast<IntegerAttr>(a);
  APInt other = cast<IntegerAttr>(b).getValue();
  return integer.getType().isUnsignedInteger() ? integer.getValue().ult(other)
                                               : integer.getValue().slt(other);
}

bool fold::isConstant(Value mask, bool value) {
  BoolAttr constant;
  return matchPattern(mask, m_Constant(&constant)) &&
         constant.getValue() == value;
}

std::optional<uint64_t> fold::getFixedDivisor(Value lane) {
  IntegerAttr constant;
  if (!matchPattern(lane, m_Constant(&constant)) ||
      !constant.getType().isSignedInteger() ||
      constant.getValue().getBitWidth() > 64 || constant.getSInt() <= 1)
    return std::nullopt;
  return constant.getSInt();
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

OpFoldResult AddOp::fold(FoldAdaptor adaptor) {
  if (isZero(adaptor.getRhs()))
    return getLhs();
  return isZero(adaptor.getLhs()) ? getRhs() : OpFoldResult();
}

OpFoldResult SubOp::fold(FoldAdaptor adaptor) {
  return isZero(adaptor.getRhs()) ? getLhs() : OpFoldResult();
}

OpFoldResult MulOp::fold(FoldAdaptor adaptor) {
  auto factor = dyn_cast_or_null<IntegerAttr>(adaptor.getRhs());
  if (factor && factor.getValue().isOne() && getLhs().getType() == getType())
    return getLhs();
  return {};
}

/// Folds `and` or `or`, for which the constant `absorbing` decides the result.
static OpFoldResult foldLattice(Value lhs, Value rhs, Attribute lhsConstant,
                                Attribute rhsConstant,
                                bool (*isIdentity)(Attribute),
                                bool (*isAbsorbing)(Attribute)) {
  if (lhs == rhs || isIdentity(rhsConstant))
    return lhs;
  if (isIdentity(lhsConstant))
    return rhs;
  // A null integer stays null whatever the other side is.
  if (isMask(lhs) && isAbsorbing(lhsConstant))
    return lhs;
  if (isMask(rhs) && isAbsorbing(rhsConstant))
    return rhs;
  return {};
}

OpFoldResult AndOp::fold(FoldAdaptor adaptor) {
  return foldLattice(getLhs(), getRhs(), adaptor.getLhs(), adaptor.getRhs(),
                     isAllOnes, isZero);
}

OpFoldResult OrOp::fold(FoldAdaptor adaptor) {
  return foldLattice(getLhs(), getRhs(), adaptor.getLhs(), adaptor.getRhs(),
                     isZero, isAllOnes);
}

OpFoldResult XorOp::fold(FoldAdaptor adaptor) {
  return isZero(adaptor.getRhs()) ? getLhs() : OpFoldResult();
}

OpFoldResult NotOp::fold(FoldAdaptor adaptor) {
  if (auto constant = dyn_cast_or_null<IntegerAttr>(adaptor.getInput()))
    return IntegerAttr::get(constant.getType(), ~constant.getValue());
  return {};
}

OpFoldResult CompareOp::fold(FoldAdaptor adaptor) {
  auto lhs = dyn_cast_or_null<IntegerAttr>(adaptor.getLhs());
  auto rhs = dyn_cast_or_null<IntegerAttr>(adaptor.getRhs());
  if (!lhs || !rhs)
    return {};
  int order = APSInt::compareValues(lhs.getAPSInt(), rhs.getAPSInt());
  std::array holds = {order == 0, order != 0, order < 0,
                      order <= 0, order > 0,  order >= 0};
  return BoolAttr::get(getContext(),
                       holds[static_cast<size_t>(getPredicate())]);
}

OpFoldResult SelectOp::fold(FoldAdaptor adaptor) {
  if (isAllOnes(adaptor.getCondition()) || getTrueValue() == getFalseValue())
    return getTrueValue();
  return isZero(adaptor.getCondition()) ? getFalseValue() : OpFoldResult();
}

OpFoldResult CastOp::fold(FoldAdaptor adaptor) {
  Type to = getElementType(getType());
  if (getInput().getType() == getType())
    return getInput();
  if (!isInteger(to) || !isInteger(getElementType(getInput())))
    return {};

  if (auto constant = dyn_cast_or_null<IntegerAttr>(adaptor.getInput())) {
    APSInt value = constant.getAPSInt();
    APSInt converted = value.extOrTrunc(to.getIntOrFloatBitWidth());
    converted.setIsSigned(to.isSignedInteger());
    // One that does not fit wraps or raises, depending on the plan.
    if (APSInt::isSameValue(value, converted))
      return IntegerAttr::get(to, converted);
  }

  Value source = getNarrowestSource(getInput());
  if (source == getInput())
    return {};
  if (source.getType() == getType())
    return source;
  getInputMutable().assign(source);
  return getResult();
}

OpFoldResult IsValidOp::fold(FoldAdaptor adaptor) {
  return adaptor.getInput() ? BoolAttr::get(getContext(), true) : BoolAttr();
}

OpFoldResult NullIfOp::fold(FoldAdaptor adaptor) {
  return isZero(adaptor.getCondition()) ? getInput() : OpFoldResult();
}

OpFoldResult OverflowIfOp::fold(FoldAdaptor adaptor) {
  return isZero(adaptor.getCondition()) ? getInput() : OpFoldResult();
}
