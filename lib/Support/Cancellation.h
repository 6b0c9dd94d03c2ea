// Stops long work when the host asks.

#ifndef SEGFOLD_SUPPORT_CANCELLATION_H
#define SEGFOLD_SUPPORT_CANCELLATION_H

#include "Support/Fail.h"

#include <stop_token>

namespace segfold {

inline void checkCancelled(const std::stop_token &token) {
  if (token.stop_requested())
    fail(ErrorCode::Cancelled, "the call was cancelled");
}

} // namespace segfold

#endif // SEGFOLD_SUPPORT_CANCELLATION_H
