// Runs LLVM's passes on modules.

#include "JIT/Backend.h"

#include "Support/Fail.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace segfold;

Backend::Backend(const Target &target, Tier tier) {
  llvm::orc::JITTargetMachineBuilder builder = target.builder;
  if (tier == Tier::Quick)
    builder.setCodeGenOptLevel(llvm::CodeGenOptLevel::None);
  machine = check(builder.createTargetMachine());
  addGenerator(objectPasses, objectStream, llvm::CodeGenFileType::ObjectFile);
}

void Backend::optimize(llvm::Module &module) {
  module.setDataLayout(machine->createDataLayout());
  module.setTargetTriple(machine->getTargetTriple());

  llvm::LoopAnalysisManager loopAnalyses;
  llvm::FunctionAnalysisManager analyses;
  llvm::CGSCCAnalysisManager callAnalyses;
  llvm::ModuleAnalysisManager moduleAnalyses;
  llvm::PassBuilder builder(machine.get());
  builder.registerModuleAnalyses(moduleAnalyses);
  builder.registerFunctionAnalyses(analyses);
  builder.registerLoopAnalyses(loopAnalyses);
  builder.crossRegisterProxies(loopAnalyses, analyses, callAnalyses,
                               moduleAnalyses);

  llvm::FunctionPassManager passes;
  passes.addPass(llvm::PromotePass());
  if (machine->getOptLevel() != llvm::CodeGenOptLevel::None) {
    passes.addPass(llvm::EarlyCSEPass());
    passes.addPass(llvm::InstCombinePass());
    // Tested at the bottom, a loop takes one branch for each turn.
    passes.addPass(
        llvm::createFunctionToLoopPassAdaptor(llvm::LoopRotatePass()));
    passes.addPass(llvm::SimplifyCFGPass());
  }
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.setDoesNotThrow();
    passes.run(function, analyses);
  }
}

void Backend::addGenerator(llvm::legacy::PassManager &passes,
                           llvm::raw_pwrite_stream &stream,
                           llvm::CodeGenFileType type) {
  if (machine->addPassesToEmitFile(passes, stream, nullptr, type))
    fail(ErrorCode::Unsupported, "LLVM cannot generate code for this machine");
}

std::string Backend::generateObject(llvm::Module &module) {
  objectPasses.run(module);
  return std::string(std::exchange(object, {}));
}

std::string Backend::generateAssembly(llvm::Module &module) {
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  llvm::legacy::PassManager passes;
  addGenerator(passes, stream, llvm::CodeGenFileType::AssemblyFile);
  passes.run(module);
  return std::string(text);
}
