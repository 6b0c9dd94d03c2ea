// Emits the C functions of a raw plan's object file.

#include "JIT/CFunctions.h"

#include "JIT/Compiler.h"
#include "JIT/EmittingChecker.h"
#include "JIT/Preflight.h"
#include "llvm/IR/Module.h"

using namespace segfold;

namespace {
class CFunctionBuilder {
public:
  CFunctionBuilder(llvm::Module &module, const Signature &signature)
      : module(module), signature(signature), b(module.getContext()),
        checks(signature, EmittingChecker(b)) {}

  void addCall(const char *name, bool accumulates);
  void addSeed();
  void addMerge();

private:
  using Slot = EmittingChecker::Slot;
  using SinkBody = llvm::function_ref<void(const Signature::Sink &)>;

  void startFunction(const char *name, std::vector<llvm::Type *> parameters);
  /// These take the function's next arguments.
  EmittedWord takeWord();
  Slot takeBuffer() { return {takeWord(), takeWord()}; }

  llvm::Value *getPointer(Slot buffer) {
    return b.CreateIntToPtr(buffer.first.get(b), b.getPtrTy());
  }
  llvm::BasicBlock *addBlock(const char *name) {
    return llvm::BasicBlock::Create(b.getContext(), name, function);
  }
  llvm::Function *getKernel(const llvm::Twine &suffix) {
    return module.getFunction((kCompiledName + suffix).str());
  }
  void seed(const Signature::Sink &sink, Slot slots);
  void merge(const Signature::Sink &sink, Slot into, Slot from, Slot *map);
  void switchOnFold(EmittedWord output, SinkBody body);

  llvm::Module &module;
  const Signature &signature;
  llvm::IRBuilder<> b;
  Preflight<EmittingChecker> checks;
  llvm::Function *function = nullptr;
  llvm::Argument *next = nullptr;
};
} // namespace

void CFunctionBuilder::startFunction(const char *name,
                                     std::vector<llvm::Type *> parameters) {
  llvm::append_values(parameters, b.getPtrTy(), b.getInt64Ty());
  function = startCheckedFunction(b, module, signature, signature.name + name,
                                  parameters);
  next = function->arg_begin();
}

EmittedWord CFunctionBuilder::takeWord() {
  return {b, b.CreateBitOrPointerCast(next++, b.getInt64Ty())};
}

void CFunctionBuilder::seed(const Signature::Sink &sink, Slot slots) {
  b.CreateCall(getKernel(".seed." + llvm::Twine(sink.functions)),
               {getPointer(slots), slots.second.get(b)});
}

void CFunctionBuilder::addCall(const char *name, bool accumulates) {
  std::vector<const Signature::Parameter *> ports;
  llvm::append_range(ports, llvm::make_pointer_range(signature.arguments));
  llvm::append_range(ports, llvm::make_pointer_range(signature.outputs));
  auto isNumber = [](const Port *port) {
    return port->type >= ValueType::Number;
  };
  std::vector<llvm::Type *> parameters;
  for (const Signature::Parameter *port : ports) {
    if (!isNumber(port))
      parameters.push_back(port->valueBytes
                               ? b.getPtrTy()
                               : static_cast<llvm::Type *>(b.getInt64Ty()));
    parameters.push_back(port->type == ValueType::Real ? b.getDoubleTy()
                                                       : b.getInt64Ty());
  }
  startFunction(name, parameters);

  EmittingChecker::Frame frame{
      b, b.CreateAlloca(b.getInt64Ty(), b.getInt64(2 * ports.size()))};
  for (auto [index, port] : llvm::enumerate(ports))
    frame.set(index, isNumber(port) ? Slot{0, takeWord()} : takeBuffer());
  Preflight(signature, EmittingChecker(b)).checkCall(frame, accumulates);
  for (auto [index, sink] : llvm::enumerate(signature.outputs))
    if (sink.kind && !accumulates)
      seed(sink, frame[signature.arguments.size() + index]);
  b.CreateCall(getKernel(".accumulate"), frame.slots);
  b.CreateRet(b.getInt32(0));
}

/// `body` ends each block that it makes.
void CFunctionBuilder::switchOnFold(EmittedWord output, SinkBody body) {
  checks.checkOutput(output);
  llvm::BasicBlock *never = addBlock("never");
  llvm::SwitchInst *choice = b.CreateSwitch(output.get(b), never);
  for (auto [index, sink] : llvm::enumerate(signature.outputs)) {
    b.SetInsertPoint(addBlock("output"));
    choice->addCase(b.getInt64(index), b.GetInsertBlock());
    checks.checkFold(sink);
    if (sink.kind)
      body(sink);
    else
      b.CreateBr(never);
  }
  b.SetInsertPoint(never);
  b.CreateUnreachable();
}

void CFunctionBuilder::addSeed() {
  startFunction("_seed", {b.getInt64Ty(), b.getPtrTy(), b.getInt64Ty()});
  EmittedWord output = takeWord();
  Slot given = takeBuffer();
  switchOnFold(output, [&](const Signature::Sink &sink) {
    Slot slots = given;
    checks.checkBuffer(sink, slots);
    seed(sink, slots);
    b.CreateRet(b.getInt32(0));
  });
}

void CFunctionBuilder::merge(const Signature::Sink &sink, Slot into, Slot from,
                             Slot *map) {
  checks.checkMerge(sink, into, from, map);
  b.CreateCall(getKernel(".merge." + llvm::Twine(sink.functions)),
               {getPointer(into), getPointer(from),
                getPointer(map ? *map : Slot()), from.second.get(b)});
  b.CreateRet(b.getInt32(0));
}

void CFunctionBuilder::addMerge() {
  llvm::Type *pointer = b.getPtrTy(), *size = b.getInt64Ty();
  startFunction("_merge", {size, pointer, size, pointer, size, pointer, size});
  EmittedWord output = takeWord();
  Slot into = takeBuffer(), from = takeBuffer(), map = takeBuffer();
  llvm::Value *hasMap = b.CreateIsNotNull((map.first || map.second).get(b));
  switchOnFold(output, [&](const Signature::Sink &sink) {
    llvm::BasicBlock *mapped = addBlock("mapped"), *plain = addBlock("plain");
    b.CreateCondBr(hasMap, mapped, plain);
    b.SetInsertPoint(mapped);
    merge(sink, into, from, &map);
    b.SetInsertPoint(plain);
    merge(sink, into, from, nullptr);
  });
}

void segfold::addCFunctions(llvm::Module &module, const Signature &signature) {
  for (llvm::Function &function : module)
    if (!function.isDeclaration())
      function.setLinkage(llvm::Function::InternalLinkage);
  CFunctionBuilder builder(module, signature);
  builder.addCall("_run", /*accumulates=*/false);
  builder.addCall("_accumulate", /*accumulates=*/true);
  builder.addSeed();
  builder.addMerge();
}
