// The C API's errors.

#include "CAPI/Guard.h"

#include "Support/Fail.h"

using namespace segfold;

static_assert(SEGFOLD_CANCELLED == static_cast<int>(ErrorCode::Cancelled));

struct segfold_error {
  segfold_code code;
  std::string message;
};

/// Stands in for an error that there is no memory to describe.
static segfold_error *getNoMemory() {
  static segfold_error error{SEGFOLD_LIMIT, "out of memory"};
  return &error;
}

segfold_error *capi::guard(llvm::function_ref<void()> body) noexcept try {
  try {
    body();
    return nullptr;
  } catch (...) {
    Error error = getCurrentError();
    return new segfold_error{static_cast<segfold_code>(error.code()),
                             error.what()};
  }
} catch (...) {
  return getNoMemory();
}

void capi::failOnNull(const char *name) {
  fail(ErrorCode::InvalidArgument, "expected a pointer for {0}, got NULL",
       name);
}

segfold_code segfold_error_code(const segfold_error *error) {
  return error ? error->code : SEGFOLD_OK;
}

const char *segfold_error_name(const segfold_error *error) {
  return error ? getName(static_cast<ErrorCode>(error->code)) : "Ok";
}

const char *segfold_error_message(const segfold_error *error) {
  return error ? error->message.c_str() : "";
}

void segfold_error_free(segfold_error *error) {
  if (error != getNoMemory())
    delete error;
}
