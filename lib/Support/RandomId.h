// Makes ids that no other process will make.

#ifndef SEGFOLD_SUPPORT_RANDOMID_H
#define SEGFOLD_SUPPORT_RANDOMID_H

#include "Support/Fail.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/RandomNumberGenerator.h"

namespace segfold {

/// Returns 128 random bits, as 32 hexadecimal digits.
inline std::string makeRandomId() {
  std::array<uint8_t, 16> bits;
  if (std::error_code error = llvm::getRandomBytes(bits.data(), bits.size()))
    fail(ErrorCode::Io, "cannot get random bits: {0}", error.message());
  return llvm::toHex(bits, /*LowerCase=*/true);
}

inline bool isRandomId(llvm::StringRef text) {
  return text.size() == 32 && llvm::all_of(text, llvm::isHexDigit);
}

} // namespace segfold

#endif // SEGFOLD_SUPPORT_RANDOMID_H
