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

/// Whether `word` is one of `words`, which have spaces between them.
bool isAmong(llvm::StringRef word, llvm::StringRef words);

} // namespace segfold

#endif // SEGFOLD_SUPPORT_NAMES_H
