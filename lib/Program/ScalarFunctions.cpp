// The table of scalar functions.

#include "Program/ScalarFunctions.h"

using namespace segfold;

/// Subtracting from zero also turns -0.0 into 0.0.
static Formula::Column spellAbs(Formula &f, llvm::ArrayRef<Formula::Column> x) {
  Formula::Column zero = f.constant(0, x[0]);
  Formula::Column isPositive = f.isLess(zero, x[0]);
  return f.select(isPositive, x[0], f.subtract(zero, x[0]));
}

static std::vector<ScalarFunction> listFunctions() {
  using enum TypeClass;
  const ColumnType boolean{ColumnType::Kind::Bool};
  const ColumnType int64{ColumnType::Kind::Int, 64};
  auto textTest = [&](llvm::StringLiteral name) -> ScalarFunction {
    return {.name = name,
            .operands = {Bytes},
            .literals = {LiteralKind::Text},
            .result = boolean};
  };
  auto timePart = [&](llvm::StringLiteral name,
                      TypeClass operand) -> ScalarFunction {
    return {.name = name,
            .sqlNames = name,
            .operands = {operand},
            .result = int64,
            .nulls = NullRule::AlsoOverflow};
  };
  return {
      {.name = "abs",
       .sqlNames = "abs",
       .operands = {Number},
       .formula = spellAbs},
      {.name = "length",
       .sqlNames = "length len",
       .operands = {Text},
       .result = int64},
      {.name = "in",
       .operands = {Lane},
       .literals = {LiteralKind::Values},
       .result = boolean},
      textTest("like"),
      textTest("less"),
      textTest("greater"),
      timePart("year", Calendar),
      timePart("month", Calendar),
      timePart("day", Calendar),
      timePart("hour", Temporal),
      {.name = "floor_time",
       .operands = {Calendar},
       .literals = {LiteralKind::Positive, LiteralKind::CalendarUnit},
       .nulls = NullRule::AlsoOverflow},
      {.name = "add_months",
       .operands = {Calendar},
       .literals = {LiteralKind::Integer},
       .nulls = NullRule::AlsoOverflow},
  };
}

llvm::ArrayRef<ScalarFunction> segfold::getScalarFunctions() {
  // It is never destroyed: other threads may still use it while one exits.
  static const auto *functions = new std::vector(listFunctions());
  return *functions;
}

const ScalarFunction *segfold::findScalarFunction(llvm::StringRef name) {
  for (const ScalarFunction &function : getScalarFunctions())
    if (function.name == name)
      return &function;
  return nullptr;
}
