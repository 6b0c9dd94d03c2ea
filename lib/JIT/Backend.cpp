// Runs LLVM's passes on modules.

#include "JIT/Backend.h"

#include "Support/Fail.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace segfold;

Backend::Backend(const Target &target, Tier tier) {
  llvm::orc::JITTargetMachineBuilder builder = target.builder;
  if (tier == Tier::Quick)
    builder.setCodeGenOptLevel(llvm::CodeGenOptLevel::None);
  machine = check(builder.createTargetMachine());
  addGenerator(objectPasses, objectStream, llvm::CodeGenFileType::ObjectFile);
}

/// Returns a select in place of an index that is an unsigned minimum. It has
/// the index's width, since a select of bytes loses its marks.
static llvm::Instruction *expandMinimum(llvm::Instruction *index) {
  using namespace llvm::PatternMatch;
  llvm::Value *lhs = nullptr, *rhs = nullptr;
  if (isa<llvm::SelectInst>(index) ||
      !match(index, m_ZExtOrSelf(m_UMin(m_Value(lhs), m_Value(rhs)))))
    return index;
  llvm::IRBuilder<> b(index);
  lhs = b.CreateZExt(lhs, index->getType());
  rhs = b.CreateZExt(rhs, index->getType());
  auto *select = llvm::SelectInst::Create(b.CreateICmpULT(lhs, rhs), lhs, rhs);
  llvm::ReplaceInstWithInst(index, select);
  return select;
}

/// The lowering selects an address only where a branch would be mispredicted,
/// but LLVM would turn many such selects into branches.
static void keepAddressSelects(llvm::Function &function) {
  for (llvm::Instruction &op :
       llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!op.getType()->isPointerTy() &&
        llvm::none_of(op.users(), llvm::IsaPred<llvm::GetElementPtrInst>))
      continue;
    if (auto *select = dyn_cast<llvm::SelectInst>(expandMinimum(&op)))
      select->setMetadata(llvm::LLVMContext::MD_unpredictable,
                          llvm::MDNode::get(function.getContext(), {}));
  }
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
    if (function.hasOptNone())
      continue;
    passes.run(function, analyses);
    keepAddressSelects(function);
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
