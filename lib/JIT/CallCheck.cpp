// Emits the checks of a `Kernel`'s calls.

#include "JIT/CallCheck.h"

#include "JIT/EmittingChecker.h"
#include "JIT/Preflight.h"
#include "llvm/IR/Module.h"

using namespace segfold;

/// Checks the type of one `Argument` or `Output`, and returns its slot.
template <typename Given>
static EmittingChecker::Slot
readGiven(llvm::IRBuilder<> &b, EmittingChecker &checker, const Port &port,
          llvm::Value *list, size_t index) {
  auto load = [&](size_t offset, unsigned bytes = 8) -> EmittedWord {
    llvm::Value *field = b.CreateConstGEP1_64(b.getInt8Ty(), list,
                                              index * sizeof(Given) + offset);
    return {b, b.CreateZExt(b.CreateLoad(b.getIntNTy(8 * bytes), field),
                            b.getInt64Ty())};
  };
  EmittedWord type = load(offsetof(Given, type), sizeof(ValueType));
  checker.require(type == static_cast<uint64_t>(port.type),
                  ErrorCode::TypeMismatch, "");
  if constexpr (std::is_same_v<Given, Argument>)
    checker.require(load(offsetof(Argument, stride)) == port.stride,
                    ErrorCode::TypeMismatch, "");
  return {load(port.type == ValueType::Extent ? offsetof(Argument, start)
                                              : offsetof(Given, data)),
          load(offsetof(Given, size))};
}

void segfold::addCallCheck(llvm::Module &module, const Signature &signature) {
  llvm::IRBuilder<> b(module.getContext());
  llvm::Type *pointer = b.getPtrTy();
  llvm::Function *function = startCheckedFunction(
      b, module, signature, kCallCheckName, {pointer, pointer, pointer});

  EmittingChecker checker(b, /*writesMessages=*/false);
  EmittingChecker::Frame frame{b, function->getArg(2)};
  for (auto [index, port] : llvm::enumerate(signature.arguments))
    frame.set(index, readGiven<Argument>(b, checker, port, function->getArg(0),
                                         index));
  for (auto [index, port] : llvm::enumerate(signature.outputs))
    frame.set(signature.arguments.size() + index,
              readGiven<Output>(b, checker, port, function->getArg(1), index));
  Preflight(signature, checker).checkCall(frame, /*accumulates=*/false);
  b.CreateRet(b.getInt32(0));
}
