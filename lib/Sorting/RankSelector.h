// Finds the words with some ranks, without sorting all.

#ifndef SEGFOLD_SORTING_RANKSELECTOR_H
#define SEGFOLD_SORTING_RANKSELECTOR_H

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace segfold {

/// Serves one set of words after another.
class RankSelector {
public:
  using Blocks = llvm::ArrayRef<llvm::ArrayRef<uint64_t>>;

  /// Replaces each rank by the word that has so many before it in ascending
  /// order. The ranks ascend, and the blocks have `count` words in all.
  void select(Blocks blocks, uint64_t count,
              llvm::MutableArrayRef<uint64_t> ranks);

private:
  /// For ranks that lie close together.
  void selectClose(Blocks blocks, uint64_t count,
                   llvm::MutableArrayRef<uint64_t> ranks);
  /// Copies the words from `lo` to `hi` to `kept`, and counts those below.
  uint64_t keepBetween(Blocks blocks, uint64_t lo, uint64_t hi);
  void keepAll(Blocks blocks);

  std::vector<uint64_t> sample, kept, spare;
};

} // namespace segfold

#endif // SEGFOLD_SORTING_RANKSELECTOR_H
