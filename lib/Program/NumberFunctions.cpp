// The functions of numbers, in the table of scalar functions.

#include "Program/FunctionTable.h"

#include <cmath>

using namespace segfold;

using Term = Formula::Column;
using Terms = llvm::ArrayRef<Term>;

/// Subtracting from zero also turns -0.0 into 0.0.
static Term spellAbs(Formula &f, Terms x) {
  Term zero = f.constant(0, x[0]);
  Term isPositive = f.isLess(zero, x[0]);
  return f.select(isPositive, x[0], f.subtract(zero, x[0]));
}

namespace {
enum class Rounding { Down, Up, TowardsZero, Nearest };
} // namespace

/// From a certain power of two on, floats are whole. Adding that to a smaller
/// one therefore rounds it, and needs no integer that could overflow.
template <Rounding kRounding>
static Term spellRounding(Formula &f, Terms operands) {
  Term x = operands[0];
  auto number = [&](double value) { return f.constant(value, x); };
  Term zero = number(0), one = number(1);
  Term whole = number(std::ldexp(1, f.countFractionBits(x)));
  Term size = spellAbs(f, x), isNegative = f.isLess(x, zero);
  Term even = f.subtract(f.add(size, whole), whole);
  Term below = f.select(f.isLess(size, even), f.subtract(even, one), even);
  Term above = f.select(f.isLess(even, size), f.add(even, one), even);
  Term rounded = below;
  if (kRounding == Rounding::Down)
    rounded = f.select(isNegative, above, below);
  if (kRounding == Rounding::Up)
    rounded = f.select(isNegative, below, above);
  if (kRounding == Rounding::Nearest)
    rounded =
        f.select(f.isLess(f.subtract(size, below), number(0.5)), below, above);
  rounded = f.select(isNegative, f.multiply(rounded, number(-1)), rounded);
  // A zero keeps its sign.
  return f.select(f.isLess(size, whole),
                  f.select(f.isLess(zero, size), rounded, x), x);
}

static ScalarFunction makeMathFunction(llvm::StringLiteral name,
                                       llvm::StringLiteral doc,
                                       llvm::StringLiteral failure) {
  return {.name = name,
          .sqlNames = name,
          .usage = "x",
          .doc = doc,
          .operands = {TypeClass::Number},
          .result = kFloat64,
          .nulls = failure.empty() ? NullRule::Kept : NullRule::AlsoOverflow,
          .failure = failure};
}

std::vector<ScalarFunction> segfold::listNumberFunctions() {
  using enum TypeClass;
  constexpr llvm::StringLiteral kNoLogarithm =
      "a logarithm is of zero or of a negative number";
  return {
      {.name = "abs",
       .sqlNames = "abs",
       .usage = "x",
       .doc = "the magnitude",
       .operands = {Number},
       .formula = spellAbs},
      {.name = "sign",
       .sqlNames = "sign",
       .usage = "x",
       .doc = "-1, 0 or 1; 0 for NaN"},
      {.name = "mod", .sqlNames = "mod", .usage = "x, y", .doc = "`x % y`"},
      {.name = "floor",
       .sqlNames = "floor",
       .usage = "x",
       .doc = "rounded down",
       .operands = {Float},
       .formula = spellRounding<Rounding::Down>},
      {.name = "ceil",
       .sqlNames = "ceil ceiling",
       .usage = "x",
       .doc = "rounded up",
       .operands = {Float},
       .formula = spellRounding<Rounding::Up>},
      {.name = "trunc",
       .sqlNames = "trunc",
       .usage = "x[, digits]",
       .doc = "rounded towards zero",
       .operands = {Float},
       .formula = spellRounding<Rounding::TowardsZero>},
      {.name = "round",
       .sqlNames = "round",
       .usage = "x[, digits]",
       .doc = "rounded to the nearest, and a tie away from zero",
       .operands = {Float},
       .formula = spellRounding<Rounding::Nearest>},
      makeMathFunction("sqrt", "the square root",
                       "a square root is of a negative number"),
      {.name = "pow",
       .sqlNames = "pow power",
       .usage = "x, y",
       .doc = "`x` to the power of `y`",
       .operands = {Number, Number},
       .result = kFloat64,
       .tellsZerosApart = true},
      makeMathFunction("exp", "e to the power of `x`", ""),
      makeMathFunction("ln", "the natural logarithm", kNoLogarithm),
      makeMathFunction("log2", "the logarithm to base 2", kNoLogarithm),
      makeMathFunction("log10", "the logarithm to base 10", kNoLogarithm),
      {.name = "log",
       .sqlNames = "log",
       .usage = "a[, b]",
       .doc = "the logarithm of `a` to base 10, or of `b` to base `a`",
       .operands = {Number, Number},
       .last = ScalarFunction::Last::Optional,
       .result = kFloat64,
       .nulls = NullRule::AlsoOverflow,
       .failure =
           "a logarithm is of zero or of a negative number, or to base 1"},
  };
}
