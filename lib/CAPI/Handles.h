// What the C API's handles on tables hold, and its options in C++.

#ifndef SEGFOLD_CAPI_HANDLES_H
#define SEGFOLD_CAPI_HANDLES_H

#include "CAPI/Guard.h"
#include "segfold-c/Tables.h"
#include "segfold/Plan.h"

struct segfold_table {
  segfold::Table value;
};

struct segfold_plan {
  segfold::Plan value;
};

struct segfold_state {
  segfold::State value;
};

struct segfold_cancellation {
  std::stop_source value;
};

namespace segfold::capi {

RunOptions getRunOptions(const segfold_run_options *given);

inline void giveCount(uint64_t *result, uint64_t count) {
  if (result)
    *result = count;
}

inline std::optional<std::string> orNone(const char *text) {
  return text ? std::optional<std::string>(text) : std::nullopt;
}

} // namespace segfold::capi

#endif // SEGFOLD_CAPI_HANDLES_H
