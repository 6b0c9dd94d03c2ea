// Lends MLIR contexts, which take longer to make than a small plan to compile.

#ifndef SEGFOLD_PLANNING_BORROWEDCONTEXT_H
#define SEGFOLD_PLANNING_BORROWEDCONTEXT_H

#include "mlir/IR/MLIRContext.h"

namespace segfold {

/// A context with the `fold` dialect, for one thread. A context never frees its
/// types and attributes, so each is lent only for a bounded amount of text.
class BorrowedContext {
public:
  /// What a text parses as depends on the dialects that are loaded. So text
  /// from outside gets a context in which nothing has been lowered.
  enum class Need { Any, OnlyFold };

  explicit BorrowedContext(Need need);
  BorrowedContext(const BorrowedContext &) = delete;
  ~BorrowedContext();

  mlir::MLIRContext &get() { return *lent->context; }
  /// Notes that it holds what so many bytes of text spell.
  void addText(size_t bytes) { lent->textBytes += bytes; }

private:
  struct Lent {
    bool hasOnlyFold() const {
      return context->getLoadedDialects().size() == firstDialects;
    }

    std::unique_ptr<mlir::MLIRContext> context;
    size_t firstDialects = 0, textBytes = 0;
  };
  struct Pool;

  std::unique_ptr<Lent> lent;
  const int exceptions = std::uncaught_exceptions();
};

} // namespace segfold

#endif // SEGFOLD_PLANNING_BORROWEDCONTEXT_H
