// Finds a CPU's features, and compares them with this machine's.

#include "JIT/Target.h"

#include "Support/Fail.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace segfold;

void segfold::check(llvm::Error error) {
  if (error)
    fail(ErrorCode::Unsupported, "cannot generate code: {0}",
         toString(std::move(error)));
}

static orc::JITTargetMachineBuilder detectHost() {
  [[maybe_unused]] static bool initialized =
      !InitializeNativeTarget() && !InitializeNativeTargetAsmPrinter();
  return check(orc::JITTargetMachineBuilder::detectHost());
}

static std::unique_ptr<MCSubtargetInfo>
getSubtarget(const Triple &triple, StringRef cpu, StringRef features) {
  std::string unused;
  return std::unique_ptr<MCSubtargetInfo>(
      TargetRegistry::lookupTarget(triple, unused)
          ->createMCSubtargetInfo(triple.str(), cpu, features));
}

segfold::Target::Target(const std::string &cpu) : builder(detectHost()) {
  Triple triple = builder.getTargetTriple();
  builder.setRelocationModel(Reloc::PIC_).setCodeModel(CodeModel::Small);
  // Many Intel CPUs decode a loop slowly if its branch crosses such a boundary.
  builder.getOptions().LoopAlignment = 32;
  // LLVM prints a warning when it is given a name that it does not know.
  bool isKnown =
      cpu.empty() || getSubtarget(triple, "", "")->isCPUStringValid(cpu);
  if (isKnown && !cpu.empty())
    builder.setCPU(cpu).setFeatures("");

  auto subtarget =
      getSubtarget(triple, builder.getCPU(), builder.getFeatures().getString());
  StringMap<bool> host = sys::getHostCPUFeatures();
  StringSet<> features;
  for (const SubtargetFeatureKV &feature :
       subtarget->getEnabledProcessorFeatures()) {
    features.insert(feature.Key);
    if (!cpu.empty() && host.contains(feature.Key) && !host[feature.Key])
      missingFeatures.emplace_back(feature.Key);
  }
  if (!isKnown || (triple.isX86() && !features.contains("64bit")))
    fail(ErrorCode::InvalidArgument,
         "expected a 64-bit CPU that LLVM knows, such as x86-64-v3, got '{0}'",
         cpu);
  if (features.contains("avx2"))
    vectorBits = features.contains("avx512vl") ? 512 : 256;
}

void segfold::Target::requireRunnable() const {
  if (!missingFeatures.empty())
    fail(ErrorCode::Unsupported,
         "cannot run code for the CPU '{0}': this machine lacks {1}",
         builder.getCPU(), join(missingFeatures, ", "));
}
