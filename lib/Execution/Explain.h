// Says in a few lines how a plan would run.

#ifndef SEGFOLD_EXECUTION_EXPLAIN_H
#define SEGFOLD_EXECUTION_EXPLAIN_H

#include "Execution/Scan.h"

namespace segfold {

/// The views of one name that take the place of rows of the fact table.
struct ViewUse {
  std::string name;
  uint64_t stores = 0, rows = 0;
};

/// `preview` has a strategy for each of `Program::getBaseSubplans`.
std::vector<std::string> explainProgram(const Program &program,
                                        const ScanPreview &preview,
                                        llvm::ArrayRef<ViewUse> views);

} // namespace segfold

#endif // SEGFOLD_EXECUTION_EXPLAIN_H
