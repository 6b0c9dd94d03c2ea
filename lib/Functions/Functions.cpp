// Finds the code of a function, and applies it to constants.

#include "Functions/Functions.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"

#include <arrow/api.h>

using namespace segfold;

BoundFunction segfold::bindFunction(const FunctionCall &call,
                                    arrow::MemoryPool *pool) {
  for (auto bind : {bindCalendarFunction, bindDatePart, bindHashRegister,
                    bindLike, bindMathFunction, bindParse, bindRegexFunction,
                    bindStrftime, bindTextFunction, bindToText})
    if (BoundFunction function = bind(call))
      return function;
  return bindKeyFunction(call, pool);
}

ValuesPtr segfold::makeValues(llvm::ArrayRef<std::string_view> values,
                              const ColumnType &type, arrow::MemoryPool *pool) {
  arrow::LargeBinaryBuilder builder(pool);
  for (std::string_view value : values)
    check(builder.Append(value));
  Data array = check(builder.Finish())->data();
  // Values of one width, without their offsets, are the plain layout.
  array->type = getArrowType(type);
  if (!type.isBytes())
    array->buffers = {nullptr, array->buffers[2]};
  return std::make_shared<Values>(array, pool);
}

std::optional<std::string>
segfold::evaluateConstant(const FunctionCall &call,
                          llvm::ArrayRef<std::string> operands) {
  initializeArrow();
  arrow::MemoryPool *pool = arrow::default_memory_pool();
  std::vector<ValuesPtr> arrays;
  for (auto [value, declared] : llvm::zip_equal(operands, call.operands))
    arrays.push_back(makeValues({value}, declared.type, pool));
  Data result = bindFunction(call, pool)({call, arrays, 1, pool});
  if (result->GetNullCount())
    return std::nullopt;
  if (call.result.kind == ColumnType::Kind::Bool)
    return std::string(1, isSet(result->buffers[1]->data(), 0) ? 1 : 0);
  return visitBytes(*result, [](auto read) { return std::string(read(0)); });
}
