// Turns raw groups into a plan's result.

#ifndef SEGFOLD_EXECUTION_FINALIZE_H
#define SEGFOLD_EXECUTION_FINALIZE_H

#include "Execution/Execution.h"

namespace segfold {

std::shared_ptr<arrow::Table> finalize(const Execution &execution,
                                       const Groups &groups);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_FINALIZE_H
