// Stops long work when the host asks.

#ifndef SEGFOLD_SUPPORT_CANCELLATION_H
#define SEGFOLD_SUPPORT_CANCELLATION_H

#include "Support/Fail.h"
#include "segfold/RunOptions.h"

namespace segfold {

inline void checkCancelled(const std::stop_token &token) {
  if (token.stop_requested())
    fail(ErrorCode::Cancelled, "the call was cancelled");
}

/// Counts rows for the host's progress callback, and stops if the host asks.
class Progress {
public:
  explicit Progress(const RunOptions &options) : options(options) {}

  void add(uint64_t rows) {
    checkCancelled(options.cancellation);
    done += rows;
    if (options.progress)
      options.progress(done);
  }

private:
  const RunOptions &options;
  uint64_t done = 0;
};

} // namespace segfold

#endif // SEGFOLD_SUPPORT_CANCELLATION_H
