// Emits arithmetic, memory accesses and control flow, so that lowering code
// reads like the loop that it emits.

#ifndef SEGFOLD_EMIT_EMITTER_H
#define SEGFOLD_EMIT_EMITTER_H

#include "Emit/TargetFeatures.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"

namespace segfold::fold {

/// Rows in a mask's word.
constexpr int64_t kWordRows = 64;

/// Each operation takes scalars or vectors alike.
class Emitter : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using Value = mlir::Value;
  using Type = mlir::Type;
  using Compare = mlir::arith::CmpIPredicate;
  using Body = llvm::function_ref<void()>;
  using LoopBody = llvm::function_ref<void(Value)>;

  /// A value, or a constant that takes the type that its context needs.
  struct Operand {
    Operand(Value value) : value(value) {}
    template <typename T>
    Operand(mlir::detail::TypedValue<T> value) : value(value) {}
    Operand(int64_t constant) : constant(constant) {}
    Value value;
    int64_t constant = 0;
  };

  /// Returns `element` with the shape of `like`.
  static Type withElement(Type like, Type element);
  Type getPointerType();

  /// Names a value in printed IR, by its location, and returns it. One that has
  /// a name keeps that, and a constant keeps its own.
  static Value name(const llvm::Twine &name, Value value);

  Value constant(Type type, mlir::TypedAttr element);
  Value constant(Type type, const llvm::APInt &element);
  Value real(Type type, double element);
  Value get(Type type, Operand operand);
  Value i64(Operand operand) { return get(getI64Type(), operand); }
  /// Repeats a scalar to the shape of `like`.
  Value splat(Type like, Value scalar);

  template <typename Op>
  Value binary(Value lhs, Operand rhs) {
    return createOrFold<Op>(lhs, get(lhs.getType(), rhs));
  }
  Value add(Value a, Operand b) { return binary<mlir::arith::AddIOp>(a, b); }
  Value sub(Value a, Operand b) { return binary<mlir::arith::SubIOp>(a, b); }
  Value mul(Value a, Operand b) { return binary<mlir::arith::MulIOp>(a, b); }
  Value min(Value a, Operand b) { return binary<mlir::arith::MinSIOp>(a, b); }
  Value max(Value a, Operand b) { return binary<mlir::arith::MaxSIOp>(a, b); }
  Value bitAnd(Value a, Operand b) { return binary<mlir::arith::AndIOp>(a, b); }
  Value bitOr(Value a, Operand b) { return binary<mlir::arith::OrIOp>(a, b); }
  Value bitXor(Value a, Operand b) { return binary<mlir::arith::XOrIOp>(a, b); }
  Value bitNot(Value a) { return bitXor(a, -1); }
  Value shl(Value a, Operand b) { return binary<mlir::arith::ShLIOp>(a, b); }
  Value lshr(Value a, Operand b) { return binary<mlir::arith::ShRUIOp>(a, b); }
  Value ashr(Value a, Operand b) { return binary<mlir::arith::ShRSIOp>(a, b); }
  Value compare(Compare predicate, Value lhs, Operand rhs);
  Value equal(Value a, Operand b) { return compare(Compare::eq, a, b); }
  Value differs(Value a, Operand b) { return compare(Compare::ne, a, b); }
  Value below(Value a, Operand b) { return compare(Compare::ult, a, b); }
  Value select(Value condition, Value ifTrue, Operand ifFalse);
  /// Counts the set bits of a word or of a vector of bits, in 64 bits.
  Value popcount(Value bits);
  /// Moves a vector's selected elements to its front.
  Value compress(Value vector, Value selected);
  /// Truncates or extends an integer.
  Value resize(Value integer, unsigned width, bool isSigned);
  Value bitcast(Value value, Type type);

  /// Returns the address of `pointer[index]`, in an array of `element`. A
  /// vector of indices gives a vector of addresses.
  Value at(Value pointer, Type element, Operand index);
  Value load(Type type, Value pointer);
  /// Loads from the `selected` addresses of a vector, and gives 0 for the rest.
  Value gather(Type element, Value pointers, Value selected);
  void store(Value value, Value pointer);
  Value loadAt(Type type, Value pointer, Operand index) {
    return load(type, at(pointer, type, index));
  }
  void storeAt(Value value, Value pointer, Operand index) {
    store(value, at(pointer, value.getType(), index));
  }
  void prefetch(Value pointer);
  /// Reserves an array in the enclosing function's stack frame.
  Value allocate(Type element, int64_t count);

  /// Adds a function at the insertion point, with the body that `body` emits.
  mlir::func::FuncOp function(const llvm::Twine &name,
                              mlir::TypeRange arguments,
                              llvm::function_ref<void(mlir::ValueRange)> body);
  void forRange(Operand lo, Operand hi, int64_t step, LoopBody body);
  void forRange(Operand lo, Operand hi, LoopBody body) {
    forRange(lo, hi, 1, body);
  }
  /// Visits the position of each set bit, lowest first.
  void forEachBit(Value word, LoopBody body);
  void whileLoop(llvm::function_ref<Value()> condition, Body body);
  void when(Value condition, Body then, Body otherwise = nullptr);
  /// Returns what one of the two gives, and evaluates only that one.
  Value lazySelect(Value condition, Type type, llvm::function_ref<Value()> then,
                   llvm::function_ref<Value()> otherwise);

  TargetFeatures target;
};

/// A local variable. It spares the loops their lists of carried values, and
/// LLVM keeps it in a register.
class Variable {
public:
  Variable(Emitter &emitter, const char *name, mlir::Value initial)
      : emitter(&emitter), type(initial.getType()),
        address(Emitter::name(name, emitter.allocate(type, 1))) {
    set(initial);
  }

  mlir::Value get() const { return emitter->load(type, address); }
  void set(mlir::Value value) const { emitter->store(value, address); }

private:
  Emitter *emitter;
  mlir::Type type;
  mlir::Value address;
};

/// Returns the signless or float type in which the machine holds an element.
mlir::Type getMachineType(mlir::Type element);

} // namespace segfold::fold

#endif // SEGFOLD_EMIT_EMITTER_H
