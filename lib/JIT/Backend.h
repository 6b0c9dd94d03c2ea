// Runs LLVM's passes on modules.

#ifndef SEGFOLD_JIT_BACKEND_H
#define SEGFOLD_JIT_BACKEND_H

#include "JIT/Target.h"
#include "JIT/Tier.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/IR/LegacyPassManager.h"

namespace segfold {

/// Serves one module after another, since setting up the passes takes as long
/// as running them on a small one.
class Backend {
public:
  Backend(const Target &target, Tier tier);

  /// Cleans up after the lowering. That already chose the loops and the
  /// vectors, so the list of passes is short.
  void optimize(llvm::Module &module);
  std::string generateObject(llvm::Module &module);
  std::string generateAssembly(llvm::Module &module);

private:
  void addGenerator(llvm::legacy::PassManager &passes,
                    llvm::raw_pwrite_stream &stream,
                    llvm::CodeGenFileType type);

  std::unique_ptr<llvm::TargetMachine> machine;
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream objectStream{object};
  llvm::legacy::PassManager objectPasses;
};

} // namespace segfold

#endif // SEGFOLD_JIT_BACKEND_H
