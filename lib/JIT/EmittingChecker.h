// Emits the checks of a raw call into a C function, as LLVM IR.

#ifndef SEGFOLD_JIT_EMITTINGCHECKER_H
#define SEGFOLD_JIT_EMITTINGCHECKER_H

#include "JIT/Signature.h"
#include "segfold/Error.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/FormatVariadic.h"

namespace segfold {

/// An `i64`, whose operators emit instructions. A comparison gives 0 or 1.
struct EmittedWord {
  /// A constant, until it meets a word that is not.
  EmittedWord(uint64_t constant = 0) : constant(constant) {}
  EmittedWord(llvm::IRBuilder<> &builder, llvm::Value *value)
      : builder(&builder), value(value) {}

  llvm::Value *get(llvm::IRBuilder<> &in) const {
    return value ? value : in.getInt64(constant);
  }

  using Word = EmittedWord;
  using Operation = llvm::Instruction::BinaryOps;
  using Predicate = llvm::CmpInst::Predicate;
  Word operator+(Word other) const { return apply(Operation::Add, other); }
  Word operator-(Word other) const { return apply(Operation::Sub, other); }
  Word operator*(Word other) const { return apply(Operation::Mul, other); }
  Word operator/(Word other) const { return apply(Operation::UDiv, other); }
  Word operator%(Word other) const { return apply(Operation::URem, other); }
  Word operator&(Word other) const { return apply(Operation::And, other); }
  Word operator&&(Word other) const { return apply(Operation::And, other); }
  Word operator||(Word other) const { return apply(Operation::Or, other); }
  Word operator==(Word other) const { return test(Predicate::ICMP_EQ, other); }
  Word operator!=(Word other) const { return test(Predicate::ICMP_NE, other); }
  Word operator<(Word other) const { return test(Predicate::ICMP_ULT, other); }
  Word operator<=(Word other) const { return test(Predicate::ICMP_ULE, other); }

private:
  Word apply(Operation operation, Word other) const {
    return {*builder,
            builder->CreateBinOp(operation, value, other.get(*builder))};
  }
  Word test(Predicate predicate, Word other) const {
    llvm::Value *holds =
        builder->CreateICmp(predicate, value, other.get(*builder));
    return {*builder, builder->CreateZExt(holds, value->getType())};
  }

  llvm::IRBuilder<> *builder = nullptr;
  llvm::Value *value = nullptr;
  uint64_t constant = 0;
};

/// Is a `Checker` of `Preflight`. A check that fails returns its code. It may
/// write its message to the buffer that the function's last two arguments give.
class EmittingChecker {
public:
  using Word = EmittedWord;
  struct Slot {
    Word first, second;
  };
  /// An array of `segfold_rt_slot`. Each use loads a slot anew, so that few
  /// values are live at once, however large the plan is.
  struct Frame {
    Slot operator[](size_t index) const;
    void set(size_t index, Slot slot) const;

    llvm::IRBuilder<> &b;
    llvm::Value *slots;
  };

  explicit EmittingChecker(llvm::IRBuilder<> &builder,
                           bool writesMessages = true)
      : b(builder), writesMessages(writesMessages) {}

  Word get(uint64_t constant) const { return {b, b.getInt64(constant)}; }
  /// Messages show all words as signed.
  static Word asSigned(Word word) { return word; }

  template <typename... Args>
  void require(Word holds, ErrorCode code, const char *format,
               const Args &...args) {
    std::vector<llvm::Value *> words;
    std::tuple texts{spell(args, words)...};
    auto fill = [&](auto &...all) {
      return llvm::formatv(format, all...).str();
    };
    refuseUnless(holds, code, std::apply(fill, texts), words);
  }

  static void setSize(Frame frame, size_t index, Word size) {
    frame.set(index, {frame[index].first, size});
  }
  void forEachEntry(Slot map, llvm::function_ref<void(Word)> visit);
  void addSpan(Slot span);
  /// It emits a loop, so that the code is linear in the plan's size.
  void forEachSpan(llvm::function_ref<void(Slot)> visit);

private:
  /// Visits the addresses of an array's elements.
  void forEach(llvm::Type *element, llvm::Value *array, llvm::Value *count,
               llvm::function_ref<void(llvm::Value *)> visit);

  /// These return what stands for a part of a message in `snprintf`'s format.
  std::string spell(Word word, std::vector<llvm::Value *> &words) const;
  static std::string spell(uint64_t number, std::vector<llvm::Value *> &);
  static std::string spell(const std::string &text,
                           std::vector<llvm::Value *> &);

  void writeMessage(const std::string &format,
                    llvm::ArrayRef<llvm::Value *> words);
  void refuseUnless(Word holds, ErrorCode code, const std::string &format,
                    llvm::ArrayRef<llvm::Value *> words);

  llvm::IRBuilder<> &b;
  bool writesMessages;
  /// A slot for each span so far, on the stack. A checker serves one call.
  llvm::AllocaInst *spans = nullptr;
  uint64_t spanCount = 0;
};

/// Adds a function that returns a code, and moves the builder to its start.
llvm::Function *startCheckedFunction(llvm::IRBuilder<> &b, llvm::Module &module,
                                     const Signature &signature,
                                     const llvm::Twine &name,
                                     llvm::ArrayRef<llvm::Type *> parameters);

} // namespace segfold

#endif // SEGFOLD_JIT_EMITTINGCHECKER_H
