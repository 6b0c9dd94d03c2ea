// Runs LLVM's passes on a module.

#ifndef SEGFOLD_JIT_OPTIMIZER_H
#define SEGFOLD_JIT_OPTIMIZER_H

#include "llvm/Support/CodeGen.h"

#include <string>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace segfold {

/// Cleans up after the lowering. That already chose the loops and the vectors,
/// so the list of passes is short.
void optimize(llvm::Module &module, llvm::TargetMachine &machine);

/// Returns the module as an object file, or as assembly.
std::string generate(llvm::Module &module, llvm::TargetMachine &machine,
                     llvm::CodeGenFileType type);

} // namespace segfold

#endif // SEGFOLD_JIT_OPTIMIZER_H
