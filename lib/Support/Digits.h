// Takes characters from the front of a text.

#ifndef SEGFOLD_SUPPORT_DIGITS_H
#define SEGFOLD_SUPPORT_DIGITS_H

#include "llvm/ADT/StringExtras.h"

namespace segfold {

template <typename Predicate>
llvm::StringRef takeWhile(llvm::StringRef &rest, Predicate matches) {
  llvm::StringRef taken =
      rest.take_front(llvm::find_if_not(rest, matches) - rest.begin());
  rest = rest.drop_front(taken.size());
  return taken;
}

inline llvm::StringRef takeDigits(llvm::StringRef &rest) {
  return takeWhile(rest, [](char c) { return llvm::isDigit(c); });
}

} // namespace segfold

#endif // SEGFOLD_SUPPORT_DIGITS_H
