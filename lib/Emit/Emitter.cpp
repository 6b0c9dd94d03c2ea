// Puts the builder's noise behind the emitter's small operations.

#include "Emit/Emitter.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;

static unsigned getElementWidth(Type type) {
  return getElementTypeOrSelf(type).getIntOrFloatBitWidth();
}

Type fold::getMachineType(Type element) {
  if (auto integer = dyn_cast<IntegerType>(element))
    return IntegerType::get(element.getContext(), integer.getWidth());
  return element;
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Type Emitter::withElement(Type like, Type element) {
  auto vector = dyn_cast<VectorType>(like);
  return vector ? vector.clone(element) : element;
}

Type Emitter::getPointerType() { return getType<LLVM::LLVMPointerType>(); }

Value Emitter::name(const Twine &name, Value value) {
  if (isa<NameLoc>(value.getLoc()) || value.getDefiningOp<arith::ConstantOp>())
    return value;
  value.setLoc(
      NameLoc::get(StringAttr::get(value.getContext(), name), value.getLoc()));
  return value;
}

Value Emitter::constant(Type type, TypedAttr element) {
  if (auto vector = dyn_cast<VectorType>(type))
    element = DenseElementsAttr::get(vector, element);
  return create<arith::ConstantOp>(element);
}

Value Emitter::constant(Type type, const APInt &element) {
  return constant(type,
                  getIntegerAttr(getElementTypeOrSelf(type),
                                 element.sextOrTrunc(getElementWidth(type))));
}

Value Emitter::real(Type type, double element) {
  return constant(type, getFloatAttr(getElementTypeOrSelf(type), element));
}

Value Emitter::get(Type type, Operand operand) {
  if (operand.value)
    return operand.value;
  if (isa<FloatType>(getElementTypeOrSelf(type)))
    return real(type, static_cast<double>(operand.constant));
  return constant(type, APInt(64, operand.constant, /*isSigned=*/true));
}

Value Emitter::splat(Type like, Value scalar) {
  if (!isa<VectorType>(like))
    return scalar;
  return create<vector::BroadcastOp>(withElement(like, scalar.getType()),
                                     scalar);
}

Value Emitter::compare(Compare predicate, Value lhs, Operand rhs) {
  return createOrFold<arith::CmpIOp>(predicate, lhs, get(lhs.getType(), rhs));
}

Value Emitter::select(Value condition, Value ifTrue, Operand ifFalse) {
  return createOrFold<arith::SelectOp>(condition, ifTrue,
                                       get(ifTrue.getType(), ifFalse));
}

Value Emitter::popcount(Value bits) {
  if (auto vector = dyn_cast<VectorType>(bits.getType()))
    bits = bitcast(bits, getIntegerType(vector.getNumElements()));
  return create<LLVM::CtPopOp>(resize(bits, 64, false));
}

// `vector.compressstore` would be the instruction's memory form, which some
// CPUs run many times slower.
Value Emitter::compress(Value vector, Value selected) {
  return create<LLVM::CallIntrinsicOp>(
             vector.getType(),
             getStringAttr("llvm.experimental.vector.compress"),
             ValueRange{vector, selected, get(vector.getType(), 0)})
      .getResult(0);
}

Value Emitter::resize(Value integer, unsigned width, bool isSigned) {
  unsigned current = getElementWidth(integer.getType());
  Type type = withElement(integer.getType(), getIntegerType(width));
  if (width == current)
    return integer;
  if (width < current)
    return create<arith::TruncIOp>(type, integer);
  if (isSigned)
    return create<arith::ExtSIOp>(type, integer);
  return create<arith::ExtUIOp>(type, integer);
}

Value Emitter::bitcast(Value value, Type type) {
  return createOrFold<LLVM::BitcastOp>(type, value);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value Emitter::at(Value pointer, Type element, Operand index) {
  Value offset = i64(index);
  return create<LLVM::GEPOp>(withElement(offset.getType(), getPointerType()),
                             element, pointer, ValueRange{offset});
}

// Hosts align their buffers to an element at best, never to a vector.
Value Emitter::load(Type type, Value pointer) {
  return create<LLVM::LoadOp>(type, pointer, /*alignment=*/1);
}

Value Emitter::gather(Type element, Value pointers, Value selected) {
  Type type = withElement(pointers.getType(), element);
  return create<LLVM::masked_gather>(type, pointers, selected, get(type, 0),
                                     /*alignment=*/1);
}

void Emitter::store(Value value, Value pointer) {
  create<LLVM::StoreOp>(value, pointer, /*alignment=*/1);
}

void Emitter::prefetch(Value pointer) {
  create<LLVM::Prefetch>(pointer, /*rw=*/0, /*hint=*/3, /*cache=*/1);
}

Value Emitter::allocate(Type element, int64_t count) {
  InsertionGuard guard(*this);
  Region *region = getBlock()->getParent();
  while (!region->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>())
    region = region->getParentRegion();
  setInsertionPointToStart(&region->front());
  // A vector's store is slower where it straddles two cache lines.
  return create<LLVM::AllocaOp>(getPointerType(), element, i64(count),
                                /*alignment=*/count > kWordRows ? 64 : 0);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

func::FuncOp Emitter::function(const Twine &name, TypeRange arguments,
                               function_ref<void(ValueRange)> body) {
  auto func = create<func::FuncOp>(name.str(), getFunctionType(arguments, {}));
  InsertionGuard guard(*this);
  setInsertionPointToStart(func.addEntryBlock());
  body(func.getArguments());
  create<func::ReturnOp>();
  return func;
}

void Emitter::forRange(Operand lo, Operand hi, int64_t step, LoopBody body) {
  Value first = i64(lo), end = i64(hi);
  auto loop = create<scf::ForOp>(first, end, i64(step));
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  body(loop.getInductionVar());
}

void Emitter::forEachBit(Value word, LoopBody body) {
  Variable rest(*this, "unvisited", word);
  // Tested at the bottom, the loop takes one branch for each bit.
  auto visitLowest = [&] {
    Value bits = rest.get();
    body(name("bit", create<LLVM::CountTrailingZerosOp>(
                         bits.getType(), bits, /*is_zero_poison=*/true)));
    rest.set(bitAnd(bits, sub(bits, 1)));
    return differs(rest.get(), 0);
  };
  when(differs(word, 0), [&] { whileLoop(visitLowest, [] {}); });
}

void Emitter::whileLoop(function_ref<Value()> condition, Body body) {
  auto loop = create<scf::WhileOp>(TypeRange(), ValueRange());
  InsertionGuard guard(*this);
  createBlock(&loop.getBefore());
  create<scf::ConditionOp>(condition(), ValueRange());
  createBlock(&loop.getAfter());
  body();
  create<scf::YieldOp>();
}

void Emitter::when(Value condition, Body then, Body otherwise) {
  auto branch = create<scf::IfOp>(condition, static_cast<bool>(otherwise));
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  then();
  if (!otherwise)
    return;
  setInsertionPointToStart(branch.elseBlock());
  otherwise();
}

Value Emitter::lazySelect(Value condition, Type type,
                          function_ref<Value()> then,
                          function_ref<Value()> otherwise) {
  auto branch = create<scf::IfOp>(type, condition, /*withElseRegion=*/true);
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  create<scf::YieldOp>(then());
  setInsertionPointToStart(branch.elseBlock());
  create<scf::YieldOp>(otherwise());
  return branch.getResult(0);
}
