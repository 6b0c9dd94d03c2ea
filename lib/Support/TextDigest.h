// Gives a text a short name that no other text has.

#ifndef SEGFOLD_SUPPORT_TEXTDIGEST_H
#define SEGFOLD_SUPPORT_TEXTDIGEST_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"

namespace segfold {

/// Returns 32 hexadecimal digits. Stores hold these, so they never change.
inline std::string getDigest(llvm::StringRef text) {
  return llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(text)),
                     /*LowerCase=*/true);
}

} // namespace segfold

#endif // SEGFOLD_SUPPORT_TEXTDIGEST_H
