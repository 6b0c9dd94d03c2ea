// Builds the functions that round numbers, and their sign.

#include "SQL/Operators.h"
#include "Support/Names.h"

#include <cmath>

using namespace mlir;
using namespace segfold;
using namespace segfold::fold;
using namespace segfold::sql;

static Term makeFloat(double value, const ColumnType &type = kFloat64) {
  Term constant = Term::constant(type, wide(0));
  constant.real = value;
  return constant;
}

/// As DuckDB, it scales the float, rounds that, and scales it back.
static Term roundFloat(TermBuilder &b, StringRef name, const Term &x,
                       int digits) {
  if (!digits)
    return b.call(name, x);
  Term precise = b.convert(x, kFloat64),
       factor = makeFloat(std::pow(10.0, std::abs(digits)));
  Term whole =
      b.call(name, buildArithmetic(b, digits > 0 ? "*" : "/", precise, factor));
  Term rounded = buildArithmetic(b, digits > 0 ? "/" : "*", whole, factor);
  Value isLost = buildComparison(
      b, "<>", buildArithmetic(b, "-", rounded, rounded), makeFloat(0));
  Term fallback = digits > 0 || name == "trunc" ? precise : makeFloat(0);
  return b.convert(buildChoice(b, isLost, {fallback, rounded}), x.type);
}

/// Takes off the remainder, and then decides whether to move one step on.
static Term roundExact(TermBuilder &b, StringRef name, const Term &given,
                       int digits) {
  int scale = static_cast<int>(given.type.scale);
  if (digits >= scale)
    return given;
  bool isDecimal = given.is(TypeKind::Decimal);
  ColumnType type = isDecimal
                        ? given.type
                        : b.unify({Term::constant(kInt64, wide(0)), given});
  type.scale = std::max(digits, 0);
  if (name == "round" && digits >= 0)
    return b.cast(given, type);

  const ColumnType roomy{TypeKind::Decimal, 0, kMaxPrecision, given.type.scale};
  ColumnType coarse = roomy;
  coarse.scale = type.scale;
  Value x = b.emit(b.cast(given, roomy)), rest = x;
  auto getPower = [](int exponent) {
    return llvm::APIntOps::pow(wide(10),
                               std::min<int>(exponent, kMaxPrecision + 1));
  };
  auto emitStored = [&](const APInt &stored, const ColumnType &as) {
    return b.emit(Term::constant(as, stored));
  };
  APInt step = getPower(scale - digits);
  if (fits(step, roomy))
    rest = b.create<RemOp>(x, emitStored(step, roomy));
  Value result =
      b.cast(Term::of(roomy, b.create<SubOp>(x, rest)), coarse).column;

  APInt least = name == "round" ? step.udiv(2) : wide(1),
        move = getPower(std::max(-digits, 0));
  for (int way : {1, -1}) {
    if (name == "trunc" || name == (way > 0 ? "floor" : "ceil") ||
        !fits(least, roomy) || !fits(move, coarse))
      continue;
    Value moves =
        b.create<CompareOp>(way > 0 ? Predicate::Ge : Predicate::Le, rest,
                            emitStored(least * wide(way), roomy));
    Value moved = b.create<AddOp>(result, emitStored(move * wide(way), coarse));
    result = b.create<SelectOp>(moves, moved, result);
  }
  return b.cast(Term::of(coarse, result), type);
}

static Term buildSignOf(TermBuilder &b, const Term &x) {
  const ColumnType tiny{TypeKind::Int, 8};
  Term zero = Term::constant(tiny, wide(0));
  Value isAbove = buildComparison(b, ">", x, zero);
  // NaN is above every number.
  if (x.is(TypeKind::Float))
    isAbove = b.narrow(
        isAbove, buildComparison(b, "<=", x, makeFloat(INFINITY, x.type)));
  Term sign = buildChoice(
      b, {isAbove, buildComparison(b, "<", x, zero)},
      {Term::constant(tiny, wide(1)), Term::constant(tiny, wide(-1)), zero});
  return b.nullUnless(sign, buildIsValid(b, x));
}

std::optional<Term> sql::rewriteRounding(TermBuilder &b, StringRef name,
                                         Terms x) {
  if (!isAmong(name, "floor ceil trunc round sign"))
    return std::nullopt;
  if (!x[0].type.isNumber())
    b.mismatch(x[0], "a number");
  if (name == "sign")
    return buildSignOf(b, x[0]);
  if (x[0].isInteger() && isAmong(name, "floor ceil"))
    return b.convert(x[0], kFloat64);
  int digits = 0;
  if (x.size() > 1) {
    if (!x[1].isInteger())
      b.mismatch(x[1], "a whole number of digits");
    if (!x[1].isConstant())
      b.refuse("a number of digits that is not a constant");
    // No float has more.
    constexpr int64_t kMostDigits = 400;
    digits = static_cast<int>(x[1].stored.abs().getLimitedValue(kMostDigits)) *
             (x[1].stored.isNegative() ? -1 : 1);
  }
  return x[0].is(TypeKind::Float) ? roundFloat(b, name, x[0], digits)
                                  : roundExact(b, name, x[0], digits);
}
