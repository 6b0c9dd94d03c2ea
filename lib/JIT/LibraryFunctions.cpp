// Defines the functions that LLVM calls where a CPU has no instruction, for an
// object file that may need nothing but libc. `Linker` has them for the JIT.

#include "JIT/CFunctions.h"
#include "Support/Fail.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

using namespace segfold;

/// From 2^52 on a double has no fraction, so the sum rounds.
constexpr const char *kRounding = R"(
define internal double @rint(double %x) nounwind {
  %size = call double @llvm.fabs.f64(double %x)
  %sum = fadd double %size, 0x4330000000000000
  %whole = fsub double %sum, 0x4330000000000000
  %signed = call double @llvm.copysign.f64(double %whole, double %x)
  %isSmall = fcmp olt double %size, 0x4330000000000000
  %result = select i1 %isSmall, double %signed, double %x
  ret double %result
})";

/// This is long division. The divisor is doubled up to the dividend and halved
/// again, and each subtraction is exact.
constexpr const char *kRemainder = R"(
define internal double @fmod(double %x, double %y) nounwind {
start:
  %dividend = call double @llvm.fabs.f64(double %x)
  %divisor = call double @llvm.fabs.f64(double %y)
  %isFinite = fcmp olt double %dividend, 0x7FF0000000000000
  %divides = fcmp ogt double %divisor, 0.0
  %isDefined = and i1 %isFinite, %divides
  br i1 %isDefined, label %grow, label %undefined
undefined:
  ret double 0x7FF8000000000000
grow:
  %top = phi double [%divisor, %start], [%twice, %grow]
  %twice = fadd double %top, %top
  %fits = fcmp ole double %twice, %dividend
  br i1 %fits, label %grow, label %shrink
shrink:
  %step = phi double [%top, %grow], [%half, %shrink]
  %before = phi double [%dividend, %grow], [%rest, %shrink]
  %less = fsub double %before, %step
  %goesIn = fcmp oge double %before, %step
  %rest = select i1 %goesIn, double %less, double %before
  %half = fmul double %step, 0.5
  %goesOn = fcmp ogt double %step, %divisor
  br i1 %goesOn, label %shrink, label %done
done:
  %result = call double @llvm.copysign.f64(double %rest, double %x)
  ret double %result
})";

/// A float's are those of the same double.
constexpr const char *kNarrowRounding = R"(
define internal float @rintf(float %x) nounwind {
  %wide = fpext float %x to double
  %whole = call double @rint(double %wide) nobuiltin
  %result = fptrunc double %whole to float
  ret float %result
})";

constexpr const char *kNarrowRemainder = R"(
define internal float @fmodf(float %x, float %y) nounwind {
  %dividend = fpext float %x to double
  %divisor = fpext float %y to double
  %rest = call double @fmod(double %dividend, double %divisor) nobuiltin
  %result = fptrunc double %rest to float
  ret float %result
})";

/// LLVM calls the compiler's library to divide or convert an `i128`, and emits
/// the code itself for any wider integer.
static void widenPastTheLibrary(llvm::Instruction &op) {
  using llvm::Instruction;
  bool converts = isa<llvm::SIToFPInst, llvm::UIToFPInst, llvm::FPToSIInst,
                      llvm::FPToUIInst>(op);
  auto isWide = [](llvm::Value *value) {
    return value->getType()->isIntOrIntVectorTy(128);
  };
  if ((!converts && !op.isIntDivRem()) ||
      (!isWide(&op) && !isWide(op.getOperand(0))))
    return;
  bool isSigned = llvm::is_contained({Instruction::SDiv, Instruction::SRem},
                                     op.getOpcode()) ||
                  isa<llvm::SIToFPInst>(op);
  llvm::IRBuilder<> b(&op);
  for (llvm::Use &operand : op.operands())
    if (isWide(operand))
      operand.set(b.CreateIntCast(
          operand, operand->getType()->getWithNewBitWidth(256), isSigned));
  if (!isWide(&op))
    return;
  llvm::Type *narrow = op.getType();
  llvm::Instruction *wide = b.Insert(op.clone());
  wide->mutateType(narrow->getWithNewBitWidth(256));
  op.replaceAllUsesWith(b.CreateTrunc(wide, narrow));
  op.eraseFromParent();
}

void segfold::addLibraryFunctions(llvm::Module &module) {
  bool rounds = false, takesRemainders = false;
  for (llvm::Function &function : module)
    for (llvm::Instruction &op :
         llvm::make_early_inc_range(instructions(function))) {
      auto *call = dyn_cast<llvm::IntrinsicInst>(&op);
      rounds |= call && call->getIntrinsicID() == llvm::Intrinsic::rint;
      takesRemainders |= op.getOpcode() == llvm::Instruction::FRem;
      widenPastTheLibrary(op);
    }
  std::string text;
  if (rounds)
    text += std::string(kRounding) + kNarrowRounding;
  if (takesRemainders)
    text += std::string(kRemainder) + kNarrowRemainder;
  llvm::SMDiagnostic error;
  if (llvm::parseAssemblyInto({text, "library"}, &module, nullptr, error))
    fail(ErrorCode::Unsupported, "cannot generate code: {0}",
         error.getMessage());
}
