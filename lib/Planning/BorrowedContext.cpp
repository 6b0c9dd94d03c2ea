// Keeps a few idle MLIR contexts.

#include "Planning/BorrowedContext.h"

#include "Dialect/FoldOps.h"
#include "Support/Memory.h"

#include <mutex>

using namespace segfold;

/// A context serves this much text, of which each loan counts for some.
constexpr size_t kTextBytes = 256 << 10, kBytesPerLoan = 1 << 10;

/// One for each kind of context.
struct BorrowedContext::Pool {
  static Pool &get(bool hasOnlyFold) {
    // They are never destroyed: other threads may use them while one exits.
    static auto *pools = new std::array<Pool, 2>;
    return (*pools)[hasOnlyFold];
  }

  std::unique_ptr<Lent> take() {
    std::lock_guard lock(mutex);
    return count ? std::move(idle[--count]) : nullptr;
  }

  void offer(std::unique_ptr<Lent> &returned) {
    std::lock_guard lock(mutex);
    if (count < idle.size())
      idle[count++] = std::move(returned);
  }

  std::mutex mutex;
  std::array<std::unique_ptr<Lent>, 4> idle;
  size_t count = 0;
};

BorrowedContext::BorrowedContext(Need need) {
  requireRoomToCompile(0);
  if (need == Need::Any)
    lent = Pool::get(/*hasOnlyFold=*/false).take();
  if (!lent)
    lent = Pool::get(/*hasOnlyFold=*/true).take();
  if (!lent) {
    lent = std::make_unique<Lent>(std::make_unique<mlir::MLIRContext>(
        mlir::MLIRContext::Threading::DISABLED));
    get().loadDialect<fold::FoldDialect>();
    get().printOpOnDiagnostic(false);
    lent->firstDialects = get().getLoadedDialects().size();
  }
  addText(kBytesPerLoan);
}

BorrowedContext::~BorrowedContext() {
  // A failed allocation may have stopped MLIR half way through a change.
  if (lent->textBytes < kTextBytes && std::uncaught_exceptions() == exceptions)
    Pool::get(lent->hasOnlyFold()).offer(lent);
}
