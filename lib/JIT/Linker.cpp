// Loads object code into this process, with ORC.

#include "JIT/Linker.h"

#include "JIT/Target.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/ObjectFileInterface.h"

#include <cmath>
#include <cstring>

using namespace segfold;

namespace orc = llvm::orc;
using llvm::ArrayRef;

/// Returns the functions that LLVM calls where a CPU has no instruction. They
/// are written out, since the compiler's own library keeps them hidden.
static std::vector<HostSymbol> getLibraryCalls() {
  using Wide = __int128;
  using UnsignedWide = unsigned __int128;
  return {
      {"memcpy", &std::memcpy},
      {"memset", &std::memset},
      {"rint", +[](double x) { return std::rint(x); }},
      {"rintf", +[](float x) { return std::rint(x); }},
      {"fmod", +[](double x, double y) { return std::fmod(x, y); }},
      {"fmodf", +[](float x, float y) { return std::fmod(x, y); }},
      {"__divti3", +[](Wide x, Wide y) { return x / y; }},
      {"__modti3", +[](Wide x, Wide y) { return x % y; }},
      {"__udivti3", +[](UnsignedWide x, UnsignedWide y) { return x / y; }},
      {"__umodti3", +[](UnsignedWide x, UnsignedWide y) { return x % y; }},
      {"__fixdfti", +[](double x) { return static_cast<Wide>(x); }},
      {"__fixsfti", +[](float x) { return static_cast<Wide>(x); }},
      {"__floattidf", +[](Wide x) { return static_cast<double>(x); }},
      {"__floattisf", +[](Wide x) { return static_cast<float>(x); }},
      {"__floatuntidf", +[](UnsignedWide x) { return static_cast<double>(x); }},
      {"__floatuntisf", +[](UnsignedWide x) { return static_cast<float>(x); }},
  };
}

Linker::Linker(const orc::JITTargetMachineBuilder &target,
               ArrayRef<HostSymbol> symbols)
    : jit(check(orc::LLJITBuilder()
                    .setJITTargetMachineBuilder(target)
                    .setPlatformSetUp(orc::setUpInactivePlatform)
                    .setLinkProcessSymbolsByDefault(false)
                    .create())) {
  // The default prints. The lookup that caused the error fails in any case.
  jit->getExecutionSession().setErrorReporter(llvm::consumeError);
  std::vector<HostSymbol> all = getLibraryCalls();
  llvm::append_range(all, symbols);
  orc::SymbolMap table;
  for (auto [name, address] : all)
    table[jit->mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                         llvm::JITSymbolFlags::Exported |
                                             llvm::JITSymbolFlags::Callable};
  check(jit->getMainJITDylib().define(orc::absoluteSymbols(std::move(table))));
}

std::shared_ptr<const Code> Linker::link(llvm::StringRef object) {
  orc::ExecutionSession &session = jit->getExecutionSession();
  orc::JITDylib &library =
      session.createBareJITDylib(std::to_string(libraries++));
  auto code = std::make_shared<Code>(jit, library);
  library.addToLinkOrder(jit->getMainJITDylib());
  auto bytes = llvm::MemoryBuffer::getMemBufferCopy(object);
  orc::MaterializationUnit::Interface defined =
      check(orc::getObjectFileInterface(session, *bytes));
  check(jit->getObjLinkingLayer().add(library, std::move(bytes), defined));
  for (const orc::SymbolStringPtr &name : defined.SymbolFlags.keys())
    code->functions[*name] =
        check(jit->lookupLinkerMangled(library, name)).toPtr<void *>();
  return code;
}

Code::~Code() {
  orc::ExecutionSession &session = jit->getExecutionSession();
  llvm::consumeError(session.removeJITDylib(library));
  session.getSymbolStringPool()->clearDeadEntries();
}
