// Looks up the names that people type.

#ifndef SEGFOLD_SUPPORT_NAMES_H
#define SEGFOLD_SUPPORT_NAMES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace segfold {

/// Returns the positions of `name` among `names`: those that equal it, or else
/// those that differ from it only in letter case.
llvm::SmallVector<size_t, 1> findName(llvm::ArrayRef<std::string> names,
                                      llvm::StringRef name);

/// Returns the end of a message that `name` is unknown: the nearest of `names`,
/// or some of them if none is near.
std::string suggestName(llvm::ArrayRef<std::string> names,
                        llvm::StringRef name);

/// Whether the name of a table may be a path.
inline bool isPathName(llvm::StringRef name) {
  return name.find_first_of("/.*") != llvm::StringRef::npos;
}

/// Paths differ by their letter case, and other names of tables do not.
inline bool isSameTable(llvm::StringRef a, llvm::StringRef b) {
  return isPathName(a) ? a == b : a.equals_insensitive(b);
}

/// Whether `name` is a letter, and then letters, digits and `_`. MLIR prints
/// such a name as it is, and it can start an identifier of C.
bool isPlainName(llvm::StringRef name);

/// Whether `word` is one of `words`, which have spaces between them.
bool isAmong(llvm::StringRef word, llvm::StringRef words);

} // namespace segfold

#endif // SEGFOLD_SUPPORT_NAMES_H
