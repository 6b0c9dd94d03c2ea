// Turns Arrow's statuses into errors.

#ifndef SEGFOLD_STORE_ARROWERRORS_H
#define SEGFOLD_STORE_ARROWERRORS_H

#include "Support/Fail.h"

#include <arrow/result.h>

namespace segfold {

/// Throws a status that is not OK, as a message about `subject`. It gets `code`
/// unless the system, or a lack of memory, was the cause.
void check(const arrow::Status &status, std::string_view subject = {},
           ErrorCode code = ErrorCode::InvalidArgument);

template <typename T>
T check(arrow::Result<T> result, std::string_view subject = {},
        ErrorCode code = ErrorCode::InvalidArgument) {
  check(result.status(), subject, code);
  return result.MoveValueUnsafe();
}

/// Registers Arrow's compute kernels, on the first call.
void initializeArrow();

} // namespace segfold

#endif // SEGFOLD_STORE_ARROWERRORS_H
