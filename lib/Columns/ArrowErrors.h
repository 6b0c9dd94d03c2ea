// Turns Arrow's statuses into errors.

#ifndef SEGFOLD_COLUMNS_ARROWERRORS_H
#define SEGFOLD_COLUMNS_ARROWERRORS_H

#include "Support/Fail.h"
#include "segfold/RunOptions.h"

#include <arrow/result.h>
#include <arrow/type_fwd.h>
#include <parquet/exception.h>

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

/// Marks a failure as the network's, so that `check` makes it `Io` after it has
/// come through a decoder.
arrow::Status markAsIo(const arrow::Status &status);

/// Runs a step that calls Parquet, which reports some failures as statuses and
/// some as exceptions.
template <typename Step>
auto checkParquet(Step step, std::string_view subject, ErrorCode code) {
  try {
    return check(step(), subject, code);
  } catch (const parquet::ParquetStatusException &error) {
    check(error.status(), subject, code);
    throw;
  } catch (const parquet::ParquetException &error) {
    fail(code, "{0}: {1}", subject, error.what());
  }
}

arrow::MemoryPool *getPool(const RunOptions &options);

/// Registers Arrow's compute kernels, on the first call.
void initializeArrow();

} // namespace segfold

#endif // SEGFOLD_COLUMNS_ARROWERRORS_H
