// The scalar functions that the runtime computes.

#ifndef SEGFOLD_FUNCTIONS_FUNCTIONS_H
#define SEGFOLD_FUNCTIONS_FUNCTIONS_H

#include "Functions/Arguments.h"

#include <functional>

namespace segfold {

/// Gives a result for each row of the arguments, with the nulls of the
/// function's rule. It is thread-safe.
using BoundFunction = std::function<Data(const Arguments &)>;

/// Throws if a literal, such as a pattern, is not valid. `call` outlives the
/// result, which is null if the runtime has no such function.
BoundFunction bindFunction(const FunctionCall &call, arrow::MemoryPool *pool);

/// Each of these returns null for a function that is not in its file.
BoundFunction bindCalendarFunction(const FunctionCall &call);
BoundFunction bindDatePart(const FunctionCall &call);
BoundFunction bindHashRegister(const FunctionCall &call);
BoundFunction bindKeyFunction(const FunctionCall &call,
                              arrow::MemoryPool *pool);
BoundFunction bindLike(const FunctionCall &call);
BoundFunction bindMathFunction(const FunctionCall &call);
BoundFunction bindParse(const FunctionCall &call);
BoundFunction bindRegexFunction(const FunctionCall &call);
BoundFunction bindStrftime(const FunctionCall &call);
BoundFunction bindTextFunction(const FunctionCall &call);
BoundFunction bindToText(const FunctionCall &call);

/// Makes an array of values that are spelt as a `FunctionCall`'s. It can hold
/// only one Boolean.
ValuesPtr makeValues(llvm::ArrayRef<std::string_view> values,
                     const ColumnType &type, arrow::MemoryPool *pool);

/// Returns a call's value for such operands, or nothing if that is null.
std::optional<std::string>
evaluateConstant(const FunctionCall &call,
                 llvm::ArrayRef<std::string> operands);

} // namespace segfold

#endif // SEGFOLD_FUNCTIONS_FUNCTIONS_H
