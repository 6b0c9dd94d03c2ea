// Computes roots, powers and logarithms.

#include "Functions/Functions.h"

#include <cmath>

using namespace segfold;

using Real = std::optional<double>;

template <typename Function>
static BoundFunction bindUnaryMath(Function function) {
  return [function](const Arguments &x) {
    return x.mapToValues<double>(
        [&](int64_t row) { return function(x[0].getReal(row)); });
  };
}

template <typename Function>
static BoundFunction bindBinaryMath(Function function) {
  return [function](const Arguments &x) {
    return x.mapToValues<double>([&](int64_t row) {
      return function(x[0].getReal(row), x[1].getReal(row));
    });
  };
}

BoundFunction segfold::bindMathFunction(const FunctionCall &call) {
  llvm::StringRef name = call.function->name;
  if (name == "sqrt")
    return bindUnaryMath(
        [](double x) { return x < 0 ? Real() : std::sqrt(x); });
  if (name == "exp")
    return bindUnaryMath([](double x) { return std::exp(x); });
  if (name == "pow")
    return bindBinaryMath([](double x, double y) { return std::pow(x, y); });
  if (name == "ln")
    return bindUnaryMath(
        [](double x) { return x <= 0 ? Real() : std::log(x); });
  if (name == "log2")
    return bindUnaryMath(
        [](double x) { return x <= 0 ? Real() : std::log2(x); });
  if (name == "log" && call.operands.size() == 2)
    return bindBinaryMath([](double base, double x) {
      return base <= 0 || base == 1 || x <= 0
                 ? Real()
                 : std::log10(x) / std::log10(base);
    });
  if (name == "log" || name == "log10")
    return bindUnaryMath(
        [](double x) { return x <= 0 ? Real() : std::log10(x); });
  return nullptr;
}
