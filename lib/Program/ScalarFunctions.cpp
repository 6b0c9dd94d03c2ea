// Looks up the table of scalar functions.

#include "Program/FunctionTable.h"
#include "Support/Names.h"
#include "llvm/ADT/StringExtras.h"

using namespace segfold;

using llvm::StringRef;

std::string segfold::describeFailure(StringRef expression,
                                     llvm::ArrayRef<StringRef> causes) {
  if (llvm::all_of(causes,
                   [](StringRef cause) { return cause == kDoesNotFit; }))
    return ("overflow in " + expression + ": " + kDoesNotFit).str();
  return ("cannot compute " + expression + ": " + llvm::join(causes, "; or "))
      .str();
}

std::pair<size_t, size_t> ScalarFunction::countArguments() const {
  auto count = [](StringRef list) {
    return list.empty() ? 0 : list.count(',') + 1;
  };
  StringRef named = usage.split(", ..").first;
  return {count(named.split('[').first),
          named.size() < usage.size() ? SIZE_MAX : count(usage)};
}

llvm::ArrayRef<FunctionTopic> segfold::getFunctionTopics() {
  // It is never destroyed: other threads may still use it while one exits.
  static const auto *topics = new std::vector<FunctionTopic>{
      {"Numbers", listNumberFunctions()},
      {"Text", listTextFunctions()},
      {"Patterns", listPatternFunctions()},
      {"Time", listTimeFunctions()},
      {"Choices and conversions", listChoiceFunctions()},
      {"Sketches", listSketchFunctions()}};
  return *topics;
}

static const ScalarFunction *
findFunction(llvm::function_ref<bool(const ScalarFunction &)> matches) {
  for (const FunctionTopic &topic : getFunctionTopics())
    for (const ScalarFunction &function : topic.functions)
      if (matches(function))
        return &function;
  return nullptr;
}

const ScalarFunction *segfold::findScalarFunction(StringRef name) {
  return findFunction([&](const ScalarFunction &function) {
    return function.name == name && !function.operands.empty();
  });
}

const ScalarFunction *segfold::findSqlFunction(StringRef name) {
  return findFunction([&](const ScalarFunction &function) {
    return isAmong(name, function.sqlNames);
  });
}
