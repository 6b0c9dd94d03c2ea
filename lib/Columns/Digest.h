// Hashes the contents of columns.

#ifndef SEGFOLD_COLUMNS_DIGEST_H
#define SEGFOLD_COLUMNS_DIGEST_H

#include "Columns/Column.h"
#include "llvm/Support/BLAKE3.h"

namespace segfold {

/// Equal values give equal digests, whatever their layout and whatever lies
/// under their nulls. Files hold digests, so the bytes hashed never change.
class Digest {
public:
  void add(std::string_view text);
  /// `values` are in a plain layout, text or bytes in any, or a struct of
  /// those.
  void add(const arrow::ArrayData &values);

  /// Returns 128 bits, as hexadecimal digits.
  std::string finish();

private:
  void addNumber(uint64_t number);
  void flush();

  llvm::BLAKE3 hash;
  /// The hash is slow on a few bytes at a time.
  std::string pending;
};

} // namespace segfold

#endif // SEGFOLD_COLUMNS_DIGEST_H
