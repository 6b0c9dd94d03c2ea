// Hands out a text file's blocks to any number of threads.

#ifndef SEGFOLD_FORMATS_TEXT_TEXTBLOCKS_H
#define SEGFOLD_FORMATS_TEXT_TEXTBLOCKS_H

#include "Formats/Text/TextFile.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <condition_variable>
#include <set>

namespace segfold {

/// One thread at a time cuts a block, and all work on theirs at once.
class TextBlocks {
public:
  explicit TextBlocks(TextFile &file) : file(file) {}

  /// Takes blocks, with their numbers, until none is left, `visit` returns
  /// false, or any thread's fails. Only the failure that comes first in the
  /// file is thrown, in the thread that met it.
  void forEach(llvm::function_ref<bool(const TextBlock &, size_t)> visit);

  /// Waits until the earlier blocks have been visited.
  void waitForTurn(size_t number);
  /// Whether every block has been visited.
  bool isComplete();

private:
  void release(size_t number);

  TextFile &file;
  std::mutex mutex;
  std::condition_variable released;
  size_t next = 0;
  std::set<size_t> busy;
  std::optional<size_t> firstFailed;
  bool hasEnded = false;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_TEXT_TEXTBLOCKS_H
