// Emits the checks of a raw call into a C function, as LLVM IR.

#include "JIT/EmittingChecker.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace segfold;

/// The time to optimize the checks grows with the square of their number, so it
/// is spent only for up to this many arguments and outputs.
constexpr size_t kMaxOptimizedPorts = 32;

llvm::Function *segfold::startCheckedFunction(
    llvm::IRBuilder<> &b, llvm::Module &module, const Signature &signature,
    const llvm::Twine &name, llvm::ArrayRef<llvm::Type *> parameters) {
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(b.getInt32Ty(), parameters, /*isVarArg=*/false),
      llvm::Function::ExternalLinkage, name, module);
  if (signature.arguments.size() + signature.outputs.size() >
      kMaxOptimizedPorts) {
    function->addFnAttr(llvm::Attribute::OptimizeNone);
    function->addFnAttr(llvm::Attribute::NoInline);
  }
  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "start", function));
  return function;
}

EmittingChecker::Slot EmittingChecker::Frame::operator[](size_t index) const {
  auto load = [&](size_t word) -> Word {
    llvm::Value *address = b.CreateConstGEP1_64(b.getInt64Ty(), slots, word);
    return {b, b.CreateLoad(b.getInt64Ty(), address)};
  };
  return {load(2 * index), load(2 * index + 1)};
}

void EmittingChecker::Frame::set(size_t index, Slot slot) const {
  for (size_t next = 2 * index; Word word : {slot.first, slot.second})
    b.CreateStore(word.get(b),
                  b.CreateConstGEP1_64(b.getInt64Ty(), slots, next++));
}

std::string EmittingChecker::spell(Word word,
                                   std::vector<llvm::Value *> &words) const {
  words.push_back(word.get(b));
  return "%" + std::to_string(words.size()) + "$lld";
}

std::string EmittingChecker::spell(uint64_t number,
                                   std::vector<llvm::Value *> &) {
  return std::to_string(number);
}

/// The text may hold an argument's name, and so any bytes.
std::string EmittingChecker::spell(const std::string &text,
                                   std::vector<llvm::Value *> &) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printEscapedString(text, stream);
  return llvm::join(llvm::split(escaped, '%'), "%%");
}

void EmittingChecker::writeMessage(const std::string &format,
                                   llvm::ArrayRef<llvm::Value *> words) {
  llvm::Function *function = b.GetInsertBlock()->getParent();
  llvm::Value *message = function->arg_end() - 2,
              *size = function->arg_end() - 1;
  llvm::SmallVector<llvm::Value *> arguments = {
      message, b.CreateSelect(b.CreateIsNull(message), b.getInt64(0), size),
      b.CreateGlobalString(format, "message")};
  llvm::append_range(arguments, words);
  auto *type = llvm::FunctionType::get(
      b.getInt32Ty(), {b.getPtrTy(), b.getInt64Ty(), b.getPtrTy()},
      /*isVarArg=*/true);
  b.CreateCall(function->getParent()->getOrInsertFunction("snprintf", type),
               arguments);
}

void EmittingChecker::refuseUnless(Word holds, ErrorCode code,
                                   const std::string &format,
                                   llvm::ArrayRef<llvm::Value *> words) {
  llvm::Function *function = b.GetInsertBlock()->getParent();
  auto *refusal = llvm::BasicBlock::Create(b.getContext(), "refusal", function);
  auto *passed = llvm::BasicBlock::Create(b.getContext(), "passed", function);
  b.CreateCondBr(b.CreateIsNotNull(holds.get(b)), passed, refusal,
                 llvm::MDBuilder(b.getContext()).createLikelyBranchWeights());

  b.SetInsertPoint(refusal);
  if (writesMessages)
    writeMessage(format, words);
  b.CreateRet(b.getInt32(static_cast<uint32_t>(code)));
  b.SetInsertPoint(passed);
}

void EmittingChecker::forEach(llvm::Type *element, llvm::Value *array,
                              llvm::Value *count,
                              llvm::function_ref<void(llvm::Value *)> visit) {
  llvm::BasicBlock *before = b.GetInsertBlock();
  auto addBlock = [&](const char *name) {
    return llvm::BasicBlock::Create(b.getContext(), name, before->getParent());
  };
  llvm::BasicBlock *test = addBlock("test"), *body = addBlock("each"),
                   *done = addBlock("done");
  b.CreateBr(test);

  b.SetInsertPoint(test);
  llvm::PHINode *index = b.CreatePHI(b.getInt64Ty(), 2);
  index->addIncoming(b.getInt64(0), before);
  b.CreateCondBr(b.CreateICmpULT(index, count), body, done);

  b.SetInsertPoint(body);
  visit(b.CreateGEP(element, array, index));
  index->addIncoming(b.CreateAdd(index, b.getInt64(1)), b.GetInsertBlock());
  b.CreateBr(test);
  b.SetInsertPoint(done);
}

void EmittingChecker::forEachEntry(Slot map,
                                   llvm::function_ref<void(Word)> visit) {
  llvm::Value *entries = b.CreateIntToPtr(map.first.get(b), b.getPtrTy());
  forEach(b.getInt32Ty(), entries, map.second.get(b), [&](llvm::Value *entry) {
    visit(
        {b, b.CreateZExt(b.CreateLoad(b.getInt32Ty(), entry), b.getInt64Ty())});
  });
}

void EmittingChecker::addSpan(Slot span) {
  if (!spans) {
    llvm::BasicBlock &start = b.GetInsertBlock()->getParent()->front();
    spans = llvm::IRBuilder<>(&start, start.begin())
                .CreateAlloca(llvm::ArrayType::get(b.getInt64Ty(), 2));
  }
  Frame{b, spans}.set(spanCount++, span);
  spans->setOperand(0, b.getInt64(spanCount));
}

void EmittingChecker::forEachSpan(llvm::function_ref<void(Slot)> visit) {
  if (spans)
    forEach(spans->getAllocatedType(), spans, b.getInt64(spanCount),
            [&](llvm::Value *span) { visit(Frame{b, span}[0]); });
}
