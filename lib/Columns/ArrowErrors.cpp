// Turns Arrow's statuses into errors.

#include "Columns/ArrowErrors.h"

#include "Support/Memory.h"

#include <arrow/compute/initialize.h>
#include <arrow/util/io_util.h>

using namespace segfold;

namespace {
struct FailedRequest : arrow::StatusDetail {
  const char *type_id() const override { return "segfold::FailedRequest"; }
  std::string ToString() const override { return "a request failed"; }
};
} // namespace

arrow::Status segfold::markAsIo(const arrow::Status &status) {
  return status.WithDetail(std::make_shared<FailedRequest>());
}

void segfold::check(const arrow::Status &status, std::string_view subject,
                    ErrorCode code) {
  if (status.ok())
    return;
  std::string message = llvm::StringRef(status.message()).trim().str();
  if (int number = arrow::internal::ErrnoFromStatus(status)) {
    code = number == ENOENT ? ErrorCode::NotFound : ErrorCode::Io;
    message = std::generic_category().message(number);
  } else if (status.IsOutOfMemory() || status.IsCapacityError()) {
    code = ErrorCode::Limit;
  } else if (status.IsCancelled()) {
    code = ErrorCode::Cancelled;
  } else if (dynamic_cast<const FailedRequest *>(status.detail().get())) {
    code = ErrorCode::Io;
  }
  fail(code, "{0}{1}{2}", subject, subject.empty() ? "" : ": ", message);
}

arrow::MemoryPool *segfold::getPool(const RunOptions &options) {
  return options.pool ? options.pool : arrow::default_memory_pool();
}

void segfold::initializeArrow() {
  throwOnFailedAllocation();
  static const arrow::Status status = arrow::compute::Initialize();
  check(status);
}
