// All that a kernel's machine code depends on.

#ifndef SEGFOLD_JIT_KERNELKEY_H
#define SEGFOLD_JIT_KERNELKEY_H

#include "Program/Frame.h"

namespace segfold {

struct KernelKey {
  /// A digest of a stage's IR, or of the records that a merge or an entry
  /// serves.
  llvm::StringRef ir;
  Shape shape;
  /// As `Compiler::getTargetDigest`.
  llvm::StringRef target;
  llvm::StringRef build = getBuildId();

  /// Returns bytes that are equal only for equal keys.
  std::string str() const;

  /// Returns the hash that the linker gave the binary that holds this compiler.
  static llvm::StringRef getBuildId();
};

} // namespace segfold

#endif // SEGFOLD_JIT_KERNELKEY_H
