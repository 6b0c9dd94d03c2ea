// Loads object code into this process, with ORC.

#ifndef SEGFOLD_JIT_LINKER_H
#define SEGFOLD_JIT_LINKER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

#include <atomic>
#include <memory>

namespace llvm::orc {
class JITDylib;
class JITTargetMachineBuilder;
class LLJIT;
} // namespace llvm::orc

namespace segfold {

/// A function of this process that compiled code may call.
struct HostSymbol {
  template <typename Function>
  HostSymbol(const char *name, Function *function)
      : name(name), address(reinterpret_cast<void *>(function)) {}

  const char *name;
  void *address;
};

/// One module's machine code, which is unloaded with this object.
class Code {
public:
  Code(std::shared_ptr<llvm::orc::LLJIT> jit, llvm::orc::JITDylib &library)
      : jit(std::move(jit)), library(library) {}
  Code(const Code &) = delete;
  ~Code();

  template <typename Function>
  Function get(const llvm::Twine &name) const {
    return reinterpret_cast<Function>(functions.at(name.str()));
  }

private:
  friend class Linker;
  std::shared_ptr<llvm::orc::LLJIT> jit;
  llvm::orc::JITDylib &library;
  llvm::StringMap<void *> functions;
};

/// Compiled code sees only the symbols that it is given, and a few that LLVM
/// calls for copies and wide arithmetic. Nothing is looked up in the process.
class Linker {
public:
  Linker(const llvm::orc::JITTargetMachineBuilder &target,
         llvm::ArrayRef<HostSymbol> symbols);

  std::shared_ptr<const Code> link(llvm::StringRef object);

private:
  std::shared_ptr<llvm::orc::LLJIT> jit;
  std::atomic<uint64_t> libraries = 0;
};

} // namespace segfold

#endif // SEGFOLD_JIT_LINKER_H
