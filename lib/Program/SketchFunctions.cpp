// The functions that give statistics their keys, in the table of scalar
// functions.

#include "Program/FunctionTable.h"

using namespace segfold;

template <FloatPart kPart>
static ScalarFunction makePartFunction(llvm::StringLiteral name,
                                       llvm::StringLiteral doc) {
  return {.name = name,
          .doc = doc,
          .operands = {TypeClass::Float},
          .result = kInt64,
          .formula = [](Formula &f, llvm::ArrayRef<Formula::Column> x) {
            return f.takePart(kPart, x[0]);
          }};
}

std::vector<ScalarFunction> segfold::listSketchFunctions() {
  return {
      makePartFunction<FloatPart::Band>(
          "float_band", "its band of 40 exponents, from 0 to 63"),
      makePartFunction<FloatPart::High>(
          "float_high",
          "its multiple of the band's unit, over 2^46 and rounded down"),
      makePartFunction<FloatPart::Low>("float_low",
                                       "the remainder of that division"),
      makePartFunction<FloatPart::Bucket>(
          "float_bucket", "a number that only values within 0.8% of it share"),
      {.name = "hash_register",
       .doc = "64 times its register in a HyperLogLog sketch, plus its rank",
       .operands = {TypeClass::Any},
       .result = ColumnType{ColumnType::Kind::Int, 32}},
  };
}
