// Emits the value of a lane or a mask at one row, or at a vector of rows.

#include "Conversion/RowEvaluator.h"

#include "Conversion/FloatParts.h"
#include "Conversion/Loads.h"
#include "Conversion/Slots.h"
#include "Emit/Bundle.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

using arith::CmpFPredicate;
using Compare = Emitter::Compare;

Type RowEvaluator::shaped(Type element) {
  Type scalar = getMachineType(element);
  return width == 1 ? scalar : VectorType::get(width, scalar);
}

Value RowEvaluator::operator()(Value column) {
  if (Value known = values.lookup(column))
    return known;
  Value value = evaluate(column);
  return values[column] = value;
}

Value RowEvaluator::getGroup(Value by) {
  if (!by)
    return e.get(shaped(e.getI64Type()), 0);
  return e.name(
      "group", e.resize((*this)(by), 64, getElementType(by).isSignedInteger()));
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

void RowEvaluator::assumePassed(ArrayRef<CompareOp> tests) {
  for (CompareOp test : tests) {
    assume(test, e.get(e.getI1Type(), -1));
    inside.emplace_back(test.getRhs().getDefiningOp<LengthOp>().getSource(),
                        test.getLhs());
  }
}

Value RowEvaluator::gather(GatherOp op) {
  if (llvm::is_contained(
          inside, std::pair<Value, Value>(op.getSource(), op.getIndex())))
    return loadRows(e, op.getSource().getDefiningOp<BufferOp>(),
                    (*this)(op.getIndex()), /*width=*/1);
  Type index = getElementType(op.getIndex());
  unsigned bits = std::max(64U, index.getIntOrFloatBitWidth());
  return gatherRows(
      e, op.getSource().getDefiningOp<BufferOp>(),
      e.resize((*this)(op.getIndex()), bits, index.isSignedInteger()));
}

Value RowEvaluator::decode(DecodeOp op, Value result) {
  StateType state = op.getState().getType();
  Value slot = loadSlot(e, op.getState(), row);
  if (result == op.getValid())
    return hasValue(e, state, slot);
  return decodeSlot(e, state, slot, getElementType(result));
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

template <typename IntegerOp, typename FloatOp>
Value RowEvaluator::apply(Operation *op) {
  Value lhs = (*this)(op->getOperand(0)), rhs = (*this)(op->getOperand(1));
  return isFloat(getElementType(op->getResult(0)))
             ? e.binary<FloatOp>(lhs, rhs)
             : e.binary<IntegerOp>(lhs, rhs);
}

/// No CPU has the high half of a 64-bit product in vectors, so LLVM would take
/// each row by itself. This builds it from the products of 32-bit halves.
static Value multiplyHigh(Emitter &e, Value lhs, uint64_t rhs) {
  constexpr int64_t kHalf = UINT32_MAX;
  Value low = e.bitAnd(lhs, kHalf), high = e.lshr(lhs, 32);
  auto rhsLow = static_cast<int64_t>(rhs & kHalf);
  auto rhsHigh = static_cast<int64_t>(rhs >> 32);
  Value carried = e.lshr(e.mul(low, rhsLow), 32);
  Value middle = e.add(e.mul(high, rhsLow), carried);
  Value other = e.mul(low, rhsHigh);
  other = e.lshr(e.add(other, e.bitAnd(middle, kHalf)), 32);
  Value top = e.mul(high, rhsHigh);
  top = e.add(top, e.lshr(middle, 32));
  return e.add(top, other);
}

/// Multiplies the magnitudes by the divisor's reciprocal, rounded up. Its error
/// is too small to reach the quotient of anything up to 2^63.
static Value divideVector(Emitter &e, Value dividends, uint64_t divisor) {
  unsigned bits = llvm::Log2_64_Ceil(divisor);
  auto reciprocal = static_cast<uint64_t>(
      ((static_cast<unsigned __int128>(1) << (63 + bits)) - 1) / divisor + 1);
  Value signs = e.ashr(dividends, 63);
  auto applySigns = [&](Value x) { return e.sub(e.bitXor(x, signs), signs); };
  return applySigns(
      e.lshr(multiplyHigh(e, applySigns(dividends), reciprocal), bits - 1));
}

Value RowEvaluator::divide(Operation *op) {
  Value lhs = (*this)(op->getOperand(0)), rhs = (*this)(op->getOperand(1));
  Type element = getElementType(op->getResult(0));
  bool isQuotient = isa<DivOp>(op);
  if (isFloat(element))
    return isQuotient ? e.binary<arith::DivFOp>(lhs, rhs)
                      : e.binary<arith::RemFOp>(lhs, rhs);
  if (element.isUnsignedInteger()) {
    Value isSafe = e.differs(rhs, 0), divisor = e.select(isSafe, rhs, 1);
    return isQuotient
               ? e.select(isSafe, e.binary<arith::DivUIOp>(lhs, divisor), 0)
               : e.binary<arith::RemUIOp>(lhs, divisor);
  }
  if (std::optional<uint64_t> fixed = getFixedDivisor(op->getOperand(1));
      fixed && width > 1 && element.isInteger(64)) {
    Value quotient = divideVector(e, lhs, *fixed);
    return isQuotient ? quotient : e.sub(lhs, e.mul(quotient, rhs));
  }
  // 0 and -1 can trap. For both the quotient is the product, and nothing
  // remains.
  Value isSafe = e.compare(Compare::ugt, e.add(rhs, 1), 1);
  Value divisor = e.select(isSafe, rhs, 1);
  return isQuotient ? e.select(isSafe, e.binary<arith::DivSIOp>(lhs, divisor),
                               e.mul(lhs, rhs))
                    : e.binary<arith::RemSIOp>(lhs, divisor);
}

static Value compareFloats(Emitter &e, Predicate predicate, Value a, Value b) {
  auto test = [&](CmpFPredicate predicate, Value lhs, Value rhs) -> Value {
    return e.createOrFold<arith::CmpFOp>(predicate, lhs, rhs);
  };
  auto isNaN = [&](Value x) { return test(CmpFPredicate::UNO, x, x); };
  auto less = [&](Value lhs, Value rhs) {
    return e.bitAnd(test(CmpFPredicate::ULT, lhs, rhs), e.bitNot(isNaN(lhs)));
  };
  auto equal = [&] {
    Value firstIsNaN = isNaN(a), bothNaN = e.bitAnd(firstIsNaN, isNaN(b));
    return e.bitOr(test(CmpFPredicate::OEQ, a, b), bothNaN);
  };
  switch (predicate) {
  case Predicate::Eq:
    return equal();
  case Predicate::Ne:
    return e.bitNot(equal());
  case Predicate::Lt:
    return less(a, b);
  case Predicate::Le:
    return e.bitNot(less(b, a));
  case Predicate::Gt:
    return less(b, a);
  case Predicate::Ge:
    return e.bitNot(less(a, b));
  }
  llvm_unreachable("unknown predicate");
}

/// Tests a narrow foreign key at its own width, so that a vector holds more.
Value RowEvaluator::isInside(Value key, LengthOp length) {
  Type element = getElementType(key);
  unsigned bits = element.getIntOrFloatBitWidth();
  Value rows = length.getSource().getDefiningOp<BufferOp>().getLength();
  // A negative key reads as one above all that its type can reach.
  int64_t reach = int64_t{1} << (bits - element.isSignedInteger());
  Value last = e.resize(e.sub(e.min(rows, reach), 1), bits, false);
  Value keys = (*this)(key);
  Value inside = e.compare(Compare::ule, keys, e.splat(keys.getType(), last));
  return e.bitAnd(inside, e.splat(inside.getType(), e.differs(rows, 0)));
}

Value RowEvaluator::compare(CompareOp op) {
  auto length = op.getRhs().getDefiningOp<LengthOp>();
  auto cast = op.getLhs().getDefiningOp<CastOp>();
  if (width > 1 && length && cast && op.getPredicate() == Predicate::Lt)
    if (Type key = getElementType(cast.getInput());
        isInteger(key) && key.getIntOrFloatBitWidth() < 64)
      return isInside(cast.getInput(), length);
  Value lhs = (*this)(op.getLhs()), rhs = (*this)(op.getRhs());
  Type element = getElementType(op.getLhs());
  if (isFloat(element))
    return compareFloats(e, op.getPredicate(), lhs, rhs);
  using enum Compare;
  constexpr std::array ifSigned = {eq, ne, slt, sle, sgt, sge};
  constexpr std::array ifUnsigned = {eq, ne, ult, ule, ugt, uge};
  auto index = static_cast<size_t>(op.getPredicate());
  return e.compare(element.isSignedInteger() ? ifSigned[index]
                                             : ifUnsigned[index],
                   lhs, rhs);
}

Value RowEvaluator::convert(Value value, Type from, Type to) {
  Type type = Emitter::withElement(value.getType(), getMachineType(to));
  unsigned bits = to.getIntOrFloatBitWidth();
  if (from == to)
    return value;
  if (!isFloat(from) && !isFloat(to))
    return e.resize(value, bits, from.isSignedInteger());
  if (from.isSignedInteger())
    return e.create<arith::SIToFPOp>(type, value);
  if (from.isUnsignedInteger())
    return e.create<arith::UIToFPOp>(type, value);
  if (to.isF64())
    return e.create<arith::ExtFOp>(type, value);
  if (to.isF32())
    return e.create<arith::TruncFOp>(type, value);

  bool isSigned = to.isSignedInteger();
  double limit = std::ldexp(1.0, static_cast<int>(bits - isSigned));
  Value whole = e.create<LLVM::RintOp>(convert(value, from, e.getF64Type()));
  auto test = [&](CmpFPredicate predicate, double bound) -> Value {
    return e.create<arith::CmpFOp>(predicate, whole,
                                   e.real(whole.getType(), bound));
  };
  Value aboveLeast = test(CmpFPredicate::OGE, isSigned ? -limit : 0);
  Value fits = e.bitAnd(aboveLeast, test(CmpFPredicate::OLT, limit));
  whole = e.select(fits, whole, 0);
  if (isSigned)
    return e.create<arith::FPToSIOp>(type, whole);
  return e.create<arith::FPToUIOp>(type, whole);
}

//===----------------------------------------------------------------------===//
// Dispatch
//===----------------------------------------------------------------------===//

Value RowEvaluator::evaluate(Value column) {
  Operation *op = column.getDefiningOp();
  Type element = getElementType(column), type = shaped(element);
  auto operand = [&](unsigned index) { return (*this)(op->getOperand(index)); };
  using namespace arith;
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](BufferOp op) {
        Value rows = loadRows(e, op, row, width);
        auto named = dyn_cast<NameLoc>(op.getLoc());
        return named ? e.name(named.getName().getValue(), rows) : rows;
      })
      .Case([&](GatherOp op) { return gather(op); })
      .Case([&](DecodeOp op) { return decode(op, column); })
      .Case([&](fold::ConstantOp op) {
        if (auto integer = dyn_cast<IntegerAttr>(op.getValue()))
          return e.constant(type, integer.getValue());
        return e.constant(type, op.getValue());
      })
      .Case([&](fold::SplatOp op) {
        Type given = op.getValue().getType();
        if (!given.isF64())
          given = getSignedType(e.getContext(), 64);
        return e.splat(type, convert(op.getValue(), given, element));
      })
      .Case([&](LiteralOp op) {
        Value value = op.getValue();
        Type stored = getSignedType(e.getContext(), 64);
        if (isFloat(element))
          value = e.bitcast(value, stored = e.getF64Type());
        return e.splat(type, convert(value, stored, element));
      })
      .Case([&](LengthOp op) {
        auto source = op.getSource().getDefiningOp<BufferOp>();
        return e.splat(type, source.getLength());
      })
      .Case([&](RowNumberOp) {
        if (width == 1)
          return row;
        auto steps = llvm::to_vector(llvm::seq(width));
        Value first = e.splat(type, row);
        return e.add(
            first,
            e.create<arith::ConstantOp>(e.getI64VectorAttr(steps)).getResult());
      })
      .Case([&](AddOp) { return apply<AddIOp, AddFOp>(op); })
      .Case([&](SubOp) { return apply<SubIOp, SubFOp>(op); })
      .Case([&](MulOp) { return apply<MulIOp, MulFOp>(op); })
      .Case([&](AndOp) { return apply<AndIOp>(op); })
      .Case([&](OrOp) { return apply<OrIOp>(op); })
      .Case([&](XorOp) { return apply<XOrIOp>(op); })
      .Case([&](NotOp) { return e.bitNot(operand(0)); })
      .Case<DivOp, RemOp>([&](Operation *op) { return divide(op); })
      .Case<ShlOp, ShrOp>([&](Operation *op) {
        Value value = operand(0);
        Value amount =
            e.bitAnd(operand(1), element.getIntOrFloatBitWidth() - 1);
        if (isa<ShlOp>(op))
          return e.shl(value, amount);
        return element.isSignedInteger() ? e.ashr(value, amount)
                                         : e.lshr(value, amount);
      })
      .Case([&](CompareOp op) { return compare(op); })
      .Case([&](fold::SelectOp) {
        Value condition = operand(0), ifTrue = operand(1);
        return e.select(condition, ifTrue, operand(2));
      })
      .Case([&](FloatPartOp op) {
        return emitFloatPart(e, static_cast<FloatPart>(op.getPart()),
                             operand(0));
      })
      .Case([&](CastOp op) {
        return convert(operand(0), getElementType(op.getInput()), element);
      });
}

LogicalResult fold::verifyEvaluable(TileOp tile) {
  for (Operation &op : *tile.getBody()) {
    if (!isa<GatherOp, DecodeOp, ConstantOp, SplatOp, LiteralOp, LengthOp,
             RowNumberOp, AddOp, SubOp, MulOp, AndOp, OrOp, XorOp, NotOp, DivOp,
             RemOp, ShlOp, ShrOp, CompareOp, SelectOp, CastOp, FloatPartOp,
             UpdateOp, WriteOp>(op))
      return op.emitOpError("cannot be lowered in a tile");
    for (OpOperand &use : op.getOpOperands()) {
      Value operand = use.get();
      Type element = getElementType(operand);
      if (element && !element.isIntOrFloat())
        return op.emitOpError("expected integers or floats, got ") << element;
      bool mayBeComputed = element && !isForeignUse(use);
      if (!operand.getType().isIntOrFloat() &&
          !operand.getDefiningOp<BufferOp>() &&
          !(mayBeComputed && (operand.getParentBlock() == tile.getBody() ||
                              operand.getDefiningOp<ConstantOp>())))
        return op.emitOpError("expected operand ")
               << use.getOperandNumber()
               << " to be a buffer, or a column that the tile computes";
    }
  }
  return success();
}
