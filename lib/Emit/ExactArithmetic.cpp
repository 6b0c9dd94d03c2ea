// Computes a table plan's exact numbers with a raw plan's wrapping ones.

#include "Emit/ExactArithmetic.h"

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
// Ranges
//===----------------------------------------------------------------------===//

/// Returns the bits of the narrowest signed lane that holds a range, from 32.
static unsigned getLaneWidth(const Interval &range) {
  return llvm::bit_ceil(std::max(32U, range.getSignificantBits()));
}

Type ExactArithmetic::getType(const Interval &range) {
  return getSignedType(b.getContext(), getLaneWidth(range));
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
  return constant(getExactRange(value).lo);
}

Value ExactArithmetic::build(StringRef name, ValueRange operands, Type type) {
  Operation *op = static_cast<OpBuilder &>(b).create(
      b.getLoc(), b.getStringAttr(name), operands, type);
  SmallVector<Value> folded;
  if (failed(b.tryFold(op, folded)) || folded.empty())
    return op->getResult(0);
  op->erase();
  return folded[0];
}

Exact ExactArithmetic::combine(StringRef name, ArrayRef<Exact> operands,
                               const Interval &range) {
  Interval all = range;
  for (const Exact &operand : operands)
    all = all.join(operand.range);
  Type type = getType(all);
  auto lanes = llvm::map_to_vector(
      operands, [&](const Exact &operand) { return store(operand, type); });
  return {b.cast(build(name, lanes, LaneType::get(type)), getType(range)),
          range};
}

Exact ExactArithmetic::add(const Exact &lhs, const Exact &rhs) {
  return combine(AddOp::getOperationName(), {lhs, rhs}, lhs.range + rhs.range);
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
        Interval::of(getElementType(side)).contains(range))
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
  if (target.ugt(source)) {
    Exact factor = constant(target.udiv(source));
    return combine(MulOp::getOperationName(), {value, factor},
                   value.range * factor.range);
  }

  // Adjusts the quotient by the remainder, so that no step outgrows the input.
  APInt factor = source.udiv(target), half = factor.lshr(1);
  Exact divisor = constant(factor);
  Exact rest = combine(RemOp::getOperationName(), {value, divisor},
                       value.range % divisor.range);
  Exact zero = constant(wide(0));
  Value down =
      compare(Predicate::Le, rest, constant(areTimes ? wide(-1) : -half));
  Exact carry = zero;
  if (!areTimes)
    carry = select(compare(Predicate::Ge, rest, constant(half)),
                   constant(wide(1)), zero);
  carry = select(down, constant(wide(-1)), carry);
  return add(combine(DivOp::getOperationName(), {value, divisor},
                     value.range / divisor.range),
             carry);
}

/// Rounds a float to an integer or a decimal.
Exact ExactArithmetic::round(Value value, Type to) {
  Value scaled = b.cast(value, b.getF64Type());
  if (getScale(to))
    scaled = b.create<MulOp>(scaled, real(std::pow(10.0, getScale(to))));
  // This tests only that a lane holds it. `fit` tests the type's own range.
  Interval range = Interval::of(to);
  unsigned bits = getLaneWidth(range.join({-range.hi, range.hi}));
  Type type = getSignedType(b.getContext(), bits);
  double limit = std::ldexp(1.0, static_cast<int>(bits) - 1);
  double slack = bits == 32 ? 0.5 : 0;
  Value tooLow = b.compare(Predicate::Lt, scaled, real(-limit - slack));
  Value outside =
      b.either(tooLow, b.compare(Predicate::Ge, scaled, real(limit - slack)));
  Exact whole{b.create<OverflowIfOp>(b.cast(scaled, type), outside),
              Interval::of(type)};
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

/// Computes an op whose meaning does not depend on its operands' units.
Exact ExactArithmetic::compute(RowOp op, ArrayRef<Exact> operands) {
  StringRef name = op->getName().getStringRef();
  Type type = op->getResult(0).getType();
  bool givesIntegers = isInteger(getStorageType(getElementType(type))) &&
                       isIntegral(operands[0]);
  Interval range;
  if (givesIntegers)
    range = op.inferRange(llvm::map_to_vector(
        operands, [](const Exact &operand) { return operand.range; }));
  if (!givesIntegers || !llvm::all_of(operands, isIntegral)) {
    auto columns = llvm::map_to_vector(
        operands, [](const Exact &operand) { return operand.column; });
    if (type == op->getOperand(0).getType())
      type = columns[0].getType();
    return {build(name, columns, type), range};
  }

  Exact result = combine(name, operands, range);
  if (isa<DivOp, RemOp>(op) && operands[1].range.contains(Interval()))
    result.column = b.create<NullIfOp>(
        result.column, compare(Predicate::Eq, operands[1], constant(wide(0))));
  return op.canOverflow() ? fit(result, getElementType(type)) : result;
}

Exact ExactArithmetic::apply(RowOp op, ArrayRef<Exact> operands) {
  return TypeSwitch<Operation *, Exact>(op)
      .Case([&](ConstantOp op) { return constant(op.getValue()); })
      .Case([&](CompareOp op) {
        return Exact{compare(op.getPredicate(), operands[0], operands[1])};
      })
      .Case([&](SelectOp) {
        return select(operands[0].column, operands[1], operands[2]);
      })
      .Case([&](CastOp op) {
        Type from = getElementType(op.getInput()),
             to = getElementType(op.getType());
        return fit(convert(operands[0], from, to), to);
      })
      .Case([&](FloatPartOp op) {
        return Exact{b.create<FloatPartOp>(op.getPart(), operands[0].column),
                     getRangeOf(op.getPart())};
      })
      .Default([&](Operation *) { return compute(op, operands); });
}
