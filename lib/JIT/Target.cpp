// Finds a CPU's features, and compares them with this machine's.

#include "JIT/Target.h"

#include "Support/Fail.h"
#include "Support/Memory.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

using namespace segfold;

void segfold::check(llvm::Error error) {
  if (error)
    fail(ErrorCode::Unsupported, "cannot generate code: {0}",
         llvm::toString(std::move(error)));
}

static llvm::orc::JITTargetMachineBuilder detectHost() {
  requireRoomToCompile(0);
  [[maybe_unused]] static bool initialized =
      !llvm::InitializeNativeTarget() &&
      !llvm::InitializeNativeTargetAsmPrinter();
  return check(llvm::orc::JITTargetMachineBuilder::detectHost());
}

static std::unique_ptr<llvm::MCSubtargetInfo>
getSubtarget(const llvm::Triple &triple, llvm::StringRef cpu,
             llvm::StringRef features) {
  std::string unused;
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      llvm::TargetRegistry::lookupTarget(triple, unused)
          ->createMCSubtargetInfo(triple.str(), cpu, features));
}

/// Any other CPU has none of these names, and so gets the defaults.
static TargetFeatures describeX86(const llvm::StringSet<> &enabled,
                                  llvm::StringRef cpu) {
  if (!enabled.contains("avx2"))
    return {};
  bool isWide = enabled.contains("avx512vl");
  // AMD's gathers are no faster than loads. Intel's are far slower before
  // Sapphire Rapids, once the microcode has been updated.
  return {.vectorBits = isWide ? 512U : 256U,
          .hasMasks = isWide,
          .hasCompress = isWide,
          .hasGather = enabled.contains("avx512fp16") || cpu == "x86-64-v4",
          .throttles = isWide && enabled.contains("prefer-256-bit")};
}

segfold::Target::Target(const std::string &cpu) : builder(detectHost()) {
  llvm::Triple triple = builder.getTargetTriple();
  builder.setRelocationModel(llvm::Reloc::PIC_)
      .setCodeModel(llvm::CodeModel::Small);
  // Many Intel CPUs decode a loop slowly if its branch crosses such a boundary.
  builder.getOptions().LoopAlignment = 32;
  // LLVM prints a warning when it is given a name that it does not know.
  bool isKnown =
      cpu.empty() || getSubtarget(triple, "", "")->isCPUStringValid(cpu);
  if (isKnown && !cpu.empty())
    builder.setCPU(cpu).setFeatures("");

  auto subtarget =
      getSubtarget(triple, builder.getCPU(), builder.getFeatures().getString());
  llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  llvm::StringSet<> enabled;
  for (const llvm::SubtargetFeatureKV &feature :
       subtarget->getEnabledProcessorFeatures()) {
    enabled.insert(feature.Key);
    if (!cpu.empty() && host.contains(feature.Key) && !host[feature.Key])
      missingFeatures.emplace_back(feature.Key);
  }
  if (!isKnown || (triple.isX86() && !enabled.contains("64bit")))
    fail(ErrorCode::InvalidArgument,
         "expected a 64-bit CPU that LLVM knows, such as x86-64-v3, got '{0}'",
         cpu);
  features = describeX86(enabled, cpu);
}

void segfold::Target::requireRunnable() const {
  if (!missingFeatures.empty())
    fail(ErrorCode::Unsupported,
         "cannot run code for the CPU '{0}': this machine lacks {1}",
         builder.getCPU(), llvm::join(missingFeatures, ", "));
}
