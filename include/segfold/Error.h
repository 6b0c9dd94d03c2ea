// The one exception type that segfold throws, and its codes.

#ifndef SEGFOLD_ERROR_H
#define SEGFOLD_ERROR_H

#include "segfold/Export.h"

#include <stdexcept>
#include <string>

namespace segfold {

/// The same codes, with the same numbers, serve every language.
enum class ErrorCode {
  InvalidPlan = 1,
  InvalidArgument,
  Unsupported,
  NotFound,
  TypeMismatch,
  SchemaMismatch,
  ExtentOutOfRange,
  ExtentUnsupported,
  LengthMismatch,
  RowBound,
  Overflow,
  DuplicateKey,
  PlanMismatch,
  VersionMismatch,
  Overlap,
  Corrupt,
  Busy,
  Limit,
  Io,
  Cancelled,
};

/// Returns the enumerator's name, such as "NotFound", in static storage.
SEGFOLD_EXPORT const char *getName(ErrorCode code);

/// A refusal or a failure. `what()` names the file, column or position at
/// fault, and what was expected.
class SEGFOLD_EXPORT Error : public std::runtime_error {
public:
  Error(ErrorCode code, const std::string &message);
  ~Error() override;

  ErrorCode code() const noexcept { return errorCode; }

private:
  ErrorCode errorCode;
};

} // namespace segfold

#endif // SEGFOLD_ERROR_H
