// Names the error codes, and maps other exceptions onto them.

#include "Support/Fail.h"
#include "Support/Uri.h"

#include <array>
#include <system_error>

using namespace segfold;

const char *segfold::getName(ErrorCode code) {
  static constexpr std::array names = {"InvalidPlan",
                                       "InvalidArgument",
                                       "Unsupported",
                                       "NotFound",
                                       "TypeMismatch",
                                       "SchemaMismatch",
                                       "ExtentOutOfRange",
                                       "ExtentUnsupported",
                                       "LengthMismatch",
                                       "RowBound",
                                       "Overflow",
                                       "DuplicateKey",
                                       "PlanMismatch",
                                       "VersionMismatch",
                                       "Overlap",
                                       "Corrupt",
                                       "Busy",
                                       "Limit",
                                       "Io",
                                       "Cancelled"};
  static_assert(names.size() == static_cast<size_t>(ErrorCode::Cancelled));
  size_t index = static_cast<size_t>(code) - 1;
  return index < names.size() ? names[index] : "Unknown";
}

Error::Error(ErrorCode code, const std::string &message)
    : std::runtime_error(hideSecrets(message)), errorCode(code) {}

Error::~Error() = default;

Error segfold::getCurrentError() {
  try {
    throw;
  } catch (const Error &error) {
    return error;
  } catch (const std::bad_alloc &) {
    return {ErrorCode::Limit, "out of memory"};
  } catch (const std::system_error &error) {
    return {ErrorCode::Io, error.what()};
  } catch (const std::exception &error) {
    return {ErrorCode::InvalidArgument, error.what()};
  } catch (...) {
    return {ErrorCode::Cancelled, "a callback threw an exception"};
  }
}
