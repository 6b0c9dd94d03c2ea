// Throws errors with formatted messages, and catches them at boundaries.

#ifndef SEGFOLD_SUPPORT_FAIL_H
#define SEGFOLD_SUPPORT_FAIL_H

#include "segfold/Error.h"

#include "llvm/Support/FormatVariadic.h"

namespace segfold {

/// Throws an error whose message is `format`, as `llvm::formatv` fills it.
template <typename... Args>
[[noreturn]] void fail(ErrorCode code, const char *format, Args &&...args) {
  throw Error(code, llvm::formatv(format, std::forward<Args>(args)...).str());
}

/// Returns the exception being handled as an `Error`, whatever its type.
Error getCurrentError();

} // namespace segfold

#endif // SEGFOLD_SUPPORT_FAIL_H
