// Takes a plan through MLIR and LLVM to machine code.

#include "JIT/Compiler.h"

#include "Conversion/Pipeline.h"
#include "Emit/Bundle.h"
#include "JIT/Optimizer.h"
#include "Planning/PlanModule.h"
#include "Support/Fail.h"
#include "Support/Memory.h"
#include "Support/TextDigest.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace segfold;

/// The memory that compiling may take for each op of a plan, and then for each
/// of LLVM's instructions. Large plans of filtered sums take about half of it.
constexpr size_t kBytesPerOp = 96 << 10, kBytesPerInstruction = 1 << 10;

Compiler::Compiler(const EngineOptions &options, ArrayRef<HostSymbol> symbols,
                   bool optimizes)
    : options(options), target(options.cpu), linker(target.builder, symbols) {
  if (!optimizes)
    target.builder.setCodeGenOptLevel(llvm::CodeGenOptLevel::None);
  targetDigest =
      getDigest(llvm::formatv("{0} {1} {2} {3} {4} '{5}'",
                              target.builder.getTargetTriple().str(),
                              target.builder.getCPU(),
                              target.builder.getFeatures().getString(),
                              optimizes, options.tileRows, options.strategy)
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

Compiler::Machine Compiler::borrowMachine() {
  std::lock_guard lock(mutex);
  if (idleMachines.empty())
    idleMachines.push_back(check(target.builder.createTargetMachine()));
  llvm::TargetMachine *machine = idleMachines.back().release();
  idleMachines.pop_back();
  return {machine, [this](llvm::TargetMachine *returned) {
            std::lock_guard lock(mutex);
            idleMachines.emplace_back(returned);
          }};
}

void Compiler::lower(PlanModule &plan, EmitStage stage, bool isToRun) {
  Operation &root = plan.getModule().getBody()->front();
  size_t ops = 0;
  root.walk([&](Operation *) { ++ops; });
  requireRoomToCompile(kBytesPerOp * ops);
  SymbolTable::setSymbolName(&root, kCompiledName);
  PassManager passes(&plan.getContext());
  passes.enableVerifier(false);
  fold::addVectorPasses(passes, {{options.tileRows},
                                 {target.vectorBits, options.strategy},
                                 {/*entryOnly=*/isToRun}});
  if (stage != EmitStage::Vector)
    fold::addLLVMPasses(passes);
  plan.check(passes.run(plan.getModule()));
}

std::unique_ptr<llvm::Module>
Compiler::translate(PlanModule &plan, llvm::LLVMContext &context,
                    llvm::TargetMachine &machine) {
  registerBuiltinDialectTranslation(plan.getContext());
  registerLLVMDialectTranslation(plan.getContext());
  auto module = translateModuleToLLVMIR(plan.getModule(), context, "plan");
  plan.check(success(module != nullptr));
  requireRoomToCompile(kBytesPerInstruction * module->getInstructionCount());
  optimize(*module, machine);
  return module;
}

std::shared_ptr<const Code> Compiler::compile(PlanModule &plan) {
  target.requireRunnable();
  lower(plan, EmitStage::LLVM, /*isToRun=*/true);
  Machine machine = borrowMachine();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = translate(plan, context, *machine);
  std::vector<std::string> functions;
  for (llvm::Function &function : *module)
    if (!function.isDeclaration())
      functions.push_back(function.getName().str());
  std::string object =
      generate(*module, *machine, llvm::CodeGenFileType::ObjectFile);
  return linker.link(llvm::MemoryBuffer::getMemBufferCopy(object), functions);
}

std::string Compiler::emit(PlanModule &plan, EmitStage stage) {
  if (stage != EmitStage::Plan)
    lower(plan, stage, /*isToRun=*/false);
  if (stage == EmitStage::Plan || stage == EmitStage::Vector)
    return plan.print();
  Machine machine = borrowMachine();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = translate(plan, context, *machine);
  if (stage == EmitStage::Assembly)
    return generate(*module, *machine, llvm::CodeGenFileType::AssemblyFile);
  return llvm::formatv("{0}", *module);
}
