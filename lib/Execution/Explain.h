// Says in a few lines how a plan would run.

#ifndef SEGFOLD_EXECUTION_EXPLAIN_H
#define SEGFOLD_EXECUTION_EXPLAIN_H

#include "Execution/Scan.h"

namespace segfold {

/// `preview` has a strategy for each of `Program::getBaseSubplans`.
std::vector<std::string> explainProgram(const Program &program,
                                        const ScanPreview &preview);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_EXPLAIN_H
