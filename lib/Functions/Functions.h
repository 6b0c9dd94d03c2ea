// The scalar functions that the runtime computes.

#ifndef SEGFOLD_FUNCTIONS_FUNCTIONS_H
#define SEGFOLD_FUNCTIONS_FUNCTIONS_H

#include "Columns/Column.h"
#include "Program/ScalarFunctions.h"

#include <functional>

namespace segfold {

/// Gives a result for each value, with the nulls of the function's rule. The
/// values are a column's labels where it has codes. It is thread-safe.
using BoundFunction = std::function<Data(const Values &)>;

/// Each of these returns null for a function that is not in its file. `call`
/// outlives what they return.
BoundFunction bindCalendarFunction(const FunctionCall &call,
                                   arrow::MemoryPool *pool);
BoundFunction bindMembershipTest(const FunctionCall &call,
                                 arrow::MemoryPool *pool);
BoundFunction bindTextFunction(const FunctionCall &call,
                               arrow::MemoryPool *pool);

inline BoundFunction bindFunction(const FunctionCall &call,
                                  arrow::MemoryPool *pool) {
  for (auto bind : {bindCalendarFunction, bindMembershipTest, bindTextFunction})
    if (BoundFunction function = bind(call, pool))
      return function;
  return nullptr;
}

} // namespace segfold

#endif // SEGFOLD_FUNCTIONS_FUNCTIONS_H
