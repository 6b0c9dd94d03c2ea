// Computes a table plan's exact numbers with a raw plan's wrapping ones.

#include "Emit/ExactArithmetic.h"

#include "Dialect/TypeBridge.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

using llvm::APIntOps::smax;
using llvm::APIntOps::smin;

static APInt wide(int64_t value) {
  return {Interval::kBits, static_cast<uint64_t>(value), /*isSigned=*/true};
}

static APInt getPowerOfTen(unsigned exponent) {
  return llvm::APIntOps::pow(wide(10), exponent);
}

static bool isIntegral(const Exact &value) {
  return isInteger(getElementType(value.column));
}

//===----------------------------------------------------------------------===//
// Intervals
//===----------------------------------------------------------------------===//

/// Returns every value that the bits of an integer type can hold.
static Interval getCapacity(Type integer) {
  unsigned width = integer.getIntOrFloatBitWidth();
  if (integer.isSignedInteger())
    return {APInt::getSignedMinValue(width), APInt::getSignedMaxValue(width)};
  return {wide(0), APInt::getMaxValue(width).zext(width + 1)};
}

Interval Interval::of(Type element) {
  if (auto decimal = dyn_cast<DecimalType>(element)) {
    APInt greatest = getPowerOfTen(decimal.getPrecision()) - 1;
    return {-greatest, greatest};
  }
  return getCapacity(isTemporal(element) ? getPlainStorage(element) : element);
}

Interval Interval::join(const Interval &other) const {
  return {smin(lo, other.lo), smax(hi, other.hi)};
}

unsigned Interval::getWidth() const {
  return llvm::bit_ceil(
      std::max({32U, lo.getSignificantBits(), hi.getSignificantBits()}));
}

Type ExactArithmetic::getType(const Interval &range) {
  return getSignedType(b.getContext(), range.getWidth());
}

Value ExactArithmetic::store(const Exact &value, Type storage) {
  if (isa<MaskType>(value.column.getType()))
    return value.column;
  return b.cast(value.column, storage);
}

Exact ExactArithmetic::fit(Exact value, Type element) {
  if (!isIntegral(value))
    return value;
  // Arrow has no wider integer than a decimal of 38 digits.
  if (element.isInteger(128))
    element = DecimalType::get(b.getContext(), kMaxPrecision, 0);
  Interval allowed = Interval::of(element);
  if (allowed.contains(value.range))
    return value;
  Value outside = b.mask(false);
  if (value.range.lo.slt(allowed.lo))
    outside = compare(Predicate::Lt, value, constant(allowed.lo));
  if (value.range.hi.sgt(allowed.hi))
    outside =
        b.either(outside, compare(Predicate::Gt, value, constant(allowed.hi)));
  auto clamp = [&](const APInt &end) {
    return smin(smax(end, allowed.lo), allowed.hi);
  };
  Interval range(clamp(value.range.lo), clamp(value.range.hi));
  return {b.createOrFold<OverflowIfOp>(store(value, getType(range)), outside),
          range};
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

Exact ExactArithmetic::constant(const APInt &value) {
  Interval range(value, value);
  return {b.constant(getType(range), value), range};
}

Exact ExactArithmetic::constant(TypedAttr value) {
  if (!isInteger(value.getType()))
    return {b.constant(value)};
  return constant(cast<IntegerAttr>(value).getAPSInt().extend(Interval::kBits));
}

template <typename Op>
Exact ExactArithmetic::combine(const Exact &lhs, const Exact &rhs,
                               const Interval &range) {
  Type type = getType(range.join(lhs.range).join(rhs.range));
  Value first = store(lhs, type), second = store(rhs, type);
  return {b.cast(b.createOrFold<Op>(first, second), getType(range)), range};
}

Exact ExactArithmetic::add(const Exact &lhs, const Exact &rhs) {
  return combine<AddOp>(
      lhs, rhs, {lhs.range.lo + rhs.range.lo, lhs.range.hi + rhs.range.hi});
}

Exact ExactArithmetic::subtract(const Exact &lhs, const Exact &rhs) {
  return combine<SubOp>(
      lhs, rhs, {lhs.range.lo - rhs.range.hi, lhs.range.hi - rhs.range.lo});
}

Exact ExactArithmetic::multiply(const Exact &lhs, const Exact &rhs) {
  APInt corner = lhs.range.lo * rhs.range.lo;
  Interval range(corner, corner);
  for (const APInt &a : {lhs.range.lo, lhs.range.hi})
    for (const APInt &b : {rhs.range.lo, rhs.range.hi})
      range = range.join({a * b, a * b});
  return combine<MulOp>(lhs, rhs, range);
}

Exact ExactArithmetic::divide(const Exact &lhs, const Exact &rhs) {
  APInt least = smax(rhs.range.lo, wide(1));
  Interval range =
      Interval().join({lhs.range.lo.sdiv(least), lhs.range.hi.sdiv(least)});
  if (rhs.range.lo.isNegative())
    range = range.join({-range.hi, -range.lo});
  return combine<DivOp>(lhs, rhs, range);
}

Exact ExactArithmetic::remainder(const Exact &lhs, const Exact &rhs) {
  APInt most = smax(smax(rhs.range.lo.abs(), rhs.range.hi.abs()) - 1, wide(0));
  return combine<RemOp>(
      lhs, rhs,
      Interval().join({smax(lhs.range.lo, -most), smin(lhs.range.hi, most)}));
}

Exact ExactArithmetic::select(Value condition, const Exact &first,
                              const Exact &second) {
  if (!isIntegral(first))
    return {b.select(condition, first.column, second.column)};
  Interval range = first.range.join(second.range);
  Value ifTrue = store(first, getType(range));
  return {b.select(condition, ifTrue, store(second, getType(range))), range};
}

Value ExactArithmetic::compare(Predicate predicate, const Exact &lhs,
                               const Exact &rhs) {
  if (!isIntegral(lhs))
    return b.compare(predicate, lhs.column, rhs.column);
  // Vectors compare fastest in the type that they are loaded in.
  Value first = lhs.stored ? lhs.stored : lhs.column;
  Value second = rhs.stored ? rhs.stored : rhs.column;
  Interval range = lhs.range.join(rhs.range);
  Type type = getType(range);
  for (Value side : {second, first})
    if (!side.getDefiningOp<ConstantOp>() &&
        getCapacity(getElementType(side)).contains(range))
      type = getElementType(side);
  first = b.cast(first, type);
  return b.compare(predicate, first, b.cast(second, type));
}

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

Value ExactArithmetic::real(double value) {
  return b.constant(b.getF64FloatAttr(value));
}

Exact ExactArithmetic::rescale(const Exact &value, Type from, Type to) {
  bool areTimes = isTemporal(from) && isTemporal(to);
  auto getUnits = [&](Type type) {
    return areTimes ? wide(getUnitsPerDay(type))
                    : getPowerOfTen(getScale(type));
  };
  APInt source = getUnits(from), target = getUnits(to);
  if (target == source)
    return value;
  if (target.ugt(source))
    return multiply(value, constant(target.udiv(source)));

  // Adjusts the quotient by the remainder, so that no step outgrows the input.
  APInt factor = source.udiv(target), half = factor.lshr(1);
  Exact rest = remainder(value, constant(factor));
  Exact zero = constant(wide(0));
  Value down =
      compare(Predicate::Le, rest, constant(areTimes ? wide(-1) : -half));
  Exact carry = zero;
  if (!areTimes)
    carry = select(compare(Predicate::Ge, rest, constant(half)),
                   constant(wide(1)), zero);
  carry = select(down, constant(wide(-1)), carry);
  return add(divide(value, constant(factor)), carry);
}

/// Rounds a float to an integer or a decimal.
Exact ExactArithmetic::round(Value value, Type to) {
  Value scaled = b.cast(value, b.getF64Type());
  if (getScale(to))
    scaled = b.create<MulOp>(scaled, real(std::pow(10.0, getScale(to))));
  // This tests only that a lane holds it. `fit` tests the type's own range.
  Interval range = Interval::of(to);
  unsigned bits = range.join({-range.hi, range.hi}).getWidth();
  Type type = getSignedType(b.getContext(), bits);
  double limit = std::ldexp(1.0, static_cast<int>(bits) - 1);
  double slack = bits == 32 ? 0.5 : 0;
  Value tooLow = b.compare(Predicate::Lt, scaled, real(-limit - slack));
  Value outside =
      b.either(tooLow, b.compare(Predicate::Ge, scaled, real(limit - slack)));
  Exact whole{b.create<OverflowIfOp>(b.cast(scaled, type), outside),
              getCapacity(type)};
  if (!isa<DecimalType>(to))
    return whole;

  // The cast took a tie to the even side, which may be the one nearer zero.
  Value lost = b.create<SubOp>(scaled, b.cast(whole.column, b.getF64Type()));
  Value isPositive = b.compare(Predicate::Gt, scaled, real(0));
  Value up = real(0.5);
  Value isShort =
      b.compare(Predicate::Eq, lost, b.select(isPositive, up, real(-0.5)));
  Exact away = select(isPositive, constant(wide(1)), constant(wide(-1)));
  return add(whole, select(isShort, away, constant(wide(0))));
}

Exact ExactArithmetic::convert(const Exact &value, Type from, Type to) {
  if (!isFloat(to))
    return isFloat(from) ? round(value.column, to) : rescale(value, from, to);
  if (from.isF64() && to.isF32()) {
    auto isFinite = [&](Value x) {
      return b.compare(Predicate::Eq, b.create<SubOp>(x, x), real(0));
    };
    Value narrow = b.cast(value.column, to), was = isFinite(value.column);
    Value lost = b.both(was, b.negate(isFinite(b.cast(narrow, from))));
    return {b.create<OverflowIfOp>(narrow, lost)};
  }
  if (!getScale(from))
    return {b.cast(value.column, to)};
  Value units = b.cast(value.column, b.getF64Type());
  return {
      b.cast(b.create<DivOp>(units, real(std::pow(10.0, getScale(from)))), to)};
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

Exact ExactArithmetic::apply(Operation *op, ArrayRef<Exact> operands) {
  Type element = getElementType(op->getResult(0));
  auto unchanged = [&]() -> Exact {
    auto columns = llvm::map_to_vector(
        operands, [](const Exact &operand) { return operand.column; });
    Type type =
        isa<IsValidOp>(op) ? op->getResult(0).getType() : columns[0].getType();
    return {b.create(op->getLoc(), op->getName().getIdentifier(), columns, type)
                ->getResult(0),
            operands[0].range};
  };
  if (isa<AddOp, SubOp, MulOp, DivOp, RemOp>(op) && isFloat(element))
    return unchanged();
  auto nullIfByZero = [&](Exact result) {
    if (operands[1].range.contains(Interval()))
      result.column =
          b.create<NullIfOp>(result.column, compare(Predicate::Eq, operands[1],
                                                    constant(wide(0))));
    return result;
  };
  const Exact &first = operands.front(), &last = operands.back();
  return TypeSwitch<Operation *, Exact>(op)
      .Case([&](AddOp) { return fit(add(first, last), element); })
      .Case([&](SubOp) { return fit(subtract(first, last), element); })
      .Case([&](MulOp) { return fit(multiply(first, last), element); })
      .Case([&](DivOp) {
        return fit(nullIfByZero(divide(first, last)), element);
      })
      .Case([&](RemOp) { return nullIfByZero(remainder(first, last)); })
      .Case([&](CompareOp op) {
        return Exact{compare(op.getPredicate(), first, last)};
      })
      .Case([&](SelectOp) { return select(first.column, operands[1], last); })
      .Case([&](CastOp op) {
        return fit(convert(first, getElementType(op.getInput()), element),
                   element);
      })
      .Default([&](Operation *) { return unchanged(); });
}
