// Takes a plan through MLIR and LLVM to machine code.

#include "JIT/Compiler.h"

#include "Conversion/Pipeline.h"
#include "Emit/Bundle.h"
#include "JIT/Backend.h"
#include "JIT/CFunctions.h"
#include "JIT/CallCheck.h"
#include "Planning/PlanModule.h"
#include "Support/Fail.h"
#include "Support/Memory.h"
#include "Support/TextDigest.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace segfold;

/// The memory that compiling may take for each op of a plan, and then for each
/// of LLVM's instructions. Large plans of filtered sums take about half of it.
constexpr size_t kBytesPerOp = 96 << 10, kBytesPerInstruction = 1 << 10;

Compiler::Compiler(const EngineOptions &options, ArrayRef<HostSymbol> symbols)
    : options(options), target(options.cpu), linker(target.builder, symbols) {
  targetDigest =
      getDigest(llvm::formatv("{0} {1} {2} {3} '{4}'",
                              target.builder.getTargetTriple().str(),
                              target.builder.getCPU(),
                              target.builder.getFeatures().getString(),
                              options.tileRows, options.strategy)
                    .str());
  if (!options.tileRows || options.tileRows % 64 ||
      options.tileRows > fold::kMaxTileRows)
    fail(ErrorCode::InvalidArgument,
         "expected tiles of a multiple of 64 rows, up to {0}, got {1}",
         fold::kMaxTileRows, options.tileRows);
  if (!options.strategy.empty() && !fold::symbolizeStrategy(options.strategy))
    fail(ErrorCode::InvalidArgument,
         "expected the strategy sparse, dense, table or registers, got '{0}'",
         options.strategy);
}

Compiler::~Compiler() = default;

void Compiler::useBackend(Tier tier, function_ref<void(Backend &)> use) {
  auto &idle = idleBackends[static_cast<size_t>(tier)];
  std::unique_ptr<Backend> backend;
  std::unique_lock lock(mutex);
  if (!idle.empty()) {
    backend = std::move(idle.back());
    idle.pop_back();
  }
  lock.unlock();
  if (!backend)
    backend = std::make_unique<Backend>(target, tier);
  // One that an exception has interrupted is not used again.
  use(*backend);
  lock.lock();
  idle.push_back(std::move(backend));
}

void Compiler::lower(PlanModule &plan, EmitStage stage, bool isToRun) {
  Operation &root = plan.getModule().getBody()->front();
  size_t ops = 0;
  root.walk([&](Operation *) { ++ops; });
  requireRoomToCompile(kBytesPerOp * ops);
  SymbolTable::setSymbolName(&root, kCompiledName);
  PassManager passes(&plan.getContext());
  passes.enableVerifier(false);
  fold::addVectorPasses(passes, {.clip = {options.tileRows},
                                 .choose = {.target = target.features.str(),
                                            .strategy = options.strategy},
                                 .bind = {.entryOnly = isToRun}});
  if (stage != EmitStage::Vector)
    fold::addLLVMPasses(passes);
  plan.check(passes.run(plan.getModule()));
}

static std::unique_ptr<llvm::Module> translate(PlanModule &plan,
                                               llvm::LLVMContext &context) {
  registerBuiltinDialectTranslation(plan.getContext());
  registerLLVMDialectTranslation(plan.getContext());
  auto module = translateModuleToLLVMIR(plan.getModule(), context, "plan");
  plan.check(success(module != nullptr));
  requireRoomToCompile(kBytesPerInstruction * module->getInstructionCount());
  return module;
}

std::string Compiler::compile(PlanModule &plan, Tier tier,
                              const Signature *signature) {
  requireRunnable();
  lower(plan, EmitStage::LLVM, /*isToRun=*/true);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = translate(plan, context);
  if (signature)
    addCallCheck(*module, *signature);
  std::string object;
  useBackend(tier, [&](Backend &backend) {
    backend.optimize(*module);
    object = backend.generateObject(*module);
  });
  return object;
}

std::string Compiler::compileForC(PlanModule &plan,
                                  const Signature &signature) {
  lower(plan, EmitStage::LLVM, /*isToRun=*/true);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = translate(plan, context);
  addCFunctions(*module, signature);
  Backend backend(target, Tier::Optimized);
  backend.optimize(*module);
  addLibraryFunctions(*module);
  return backend.generateObject(*module);
}

std::string Compiler::emit(PlanModule &plan, EmitStage stage, Tier tier) {
  if (stage != EmitStage::Plan)
    lower(plan, stage, /*isToRun=*/false);
  if (stage == EmitStage::Plan || stage == EmitStage::Vector)
    return plan.print(OpPrintingFlags().printNameLocAsPrefix());
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = translate(plan, context);
  std::string text;
  useBackend(tier, [&](Backend &backend) {
    backend.optimize(*module);
    text = stage == EmitStage::Assembly ? backend.generateAssembly(*module)
                                        : llvm::formatv("{0}", *module).str();
  });
  return text;
}
