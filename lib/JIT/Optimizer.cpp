// Runs LLVM's passes on a module.

#include "JIT/Optimizer.h"

#include "Support/Fail.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace llvm;

void segfold::optimize(Module &module, TargetMachine &machine) {
  module.setDataLayout(machine.createDataLayout());
  module.setTargetTriple(machine.getTargetTriple());

  LoopAnalysisManager loopAnalyses;
  FunctionAnalysisManager analyses;
  CGSCCAnalysisManager callAnalyses;
  ModuleAnalysisManager moduleAnalyses;
  PassBuilder builder(&machine);
  builder.registerModuleAnalyses(moduleAnalyses);
  builder.registerFunctionAnalyses(analyses);
  builder.registerLoopAnalyses(loopAnalyses);
  builder.crossRegisterProxies(loopAnalyses, analyses, callAnalyses,
                               moduleAnalyses);

  FunctionPassManager passes;
  passes.addPass(PromotePass());
  if (machine.getOptLevel() != CodeGenOptLevel::None) {
    passes.addPass(EarlyCSEPass());
    passes.addPass(InstCombinePass());
    // Tested at the bottom, a loop takes one branch for each turn.
    passes.addPass(createFunctionToLoopPassAdaptor(LoopRotatePass()));
    passes.addPass(SimplifyCFGPass());
  }
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.setDoesNotThrow();
    passes.run(function, analyses);
  }
}

std::string segfold::generate(Module &module, TargetMachine &machine,
                              CodeGenFileType type) {
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
    fail(ErrorCode::Unsupported, "LLVM cannot generate code for this machine");
  passes.run(module);
  return std::string(bytes);
}
