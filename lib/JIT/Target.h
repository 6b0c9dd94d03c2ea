// The CPU that code is compiled for.

#ifndef SEGFOLD_JIT_TARGET_H
#define SEGFOLD_JIT_TARGET_H

#include "Emit/TargetFeatures.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"

namespace segfold {

struct Target {
  /// Looks up one of LLVM's CPU names. Empty means this machine's.
  explicit Target(const std::string &cpu);

  /// Throws unless this machine has every feature that the code may use.
  void requireRunnable() const;

  llvm::orc::JITTargetMachineBuilder builder;
  TargetFeatures features;
  std::vector<std::string> missingFeatures;
};

/// Returns the value, or throws the error.
void check(llvm::Error error);
template <typename T>
T check(llvm::Expected<T> value) {
  check(value.takeError());
  return std::forward<T>(*value);
}

} // namespace segfold

#endif // SEGFOLD_JIT_TARGET_H
