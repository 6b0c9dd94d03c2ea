// The checks of a `Kernel`'s calls, compiled along with its plan. Walking the
// signature would take a quarter of the time of a call on 200 rows.

#ifndef SEGFOLD_JIT_CALLCHECK_H
#define SEGFOLD_JIT_CALLCHECK_H

#include "JIT/Signature.h"
#include "segfold-c/Runtime.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace segfold {

/// Takes as many arguments and outputs as the plan has. If `run` may be called
/// with them, it fills the frame and returns 0. Else it returns an `ErrorCode`.
using CallCheck = int32_t(const Argument *arguments, const Output *outputs,
                          segfold_rt_slot *frame);
constexpr llvm::StringLiteral kCallCheckName = "check";

void addCallCheck(llvm::Module &module, const Signature &signature);

} // namespace segfold

#endif // SEGFOLD_JIT_CALLCHECK_H
