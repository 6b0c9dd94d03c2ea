// Emits the loops over one bundle's selected rows in a strip.

#ifndef SEGFOLD_CONVERSION_STRIP_H
#define SEGFOLD_CONVERSION_STRIP_H

#include "Emit/Bundle.h"
#include "Emit/Emitter.h"

namespace segfold::fold {

constexpr int64_t kStripWords = 16;
constexpr int64_t kStripRows = kStripWords * kWordRows;
constexpr int64_t kCacheLineBytes = 64;

struct Strip {
  /// Takes the first row of a word or a vector, and which rows are selected.
  using Body = llvm::function_ref<void(mlir::Value row, mlir::Value selected)>;

  /// These two prefetch the `upcoming` lanes as they go.
  void forEachWord(Body body) const;
  void forEachVector(int64_t width, Body body) const;
  /// Visits the selected rows one by one. `prepare` sees each word first.
  void forEachRow(Body prepare, Emitter::LoopBody body) const;

  Emitter &e;
  /// Its words, and whether they end the tile.
  mlir::Value begin, end, isLast;
  /// The bundle's filter for those words.
  mlir::Value selection;
  /// The lanes whose next strip the bundle asks for: while it computes, memory
  /// would otherwise be idle.
  llvm::SmallVector<BufferOp> upcoming;
};

void prefetchRow(Emitter &e, llvm::ArrayRef<BufferOp> lanes, mlir::Value row);

} // namespace segfold::fold

#endif // SEGFOLD_CONVERSION_STRIP_H
