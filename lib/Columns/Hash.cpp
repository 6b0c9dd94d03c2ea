// Hashes rows, one key after another.

#include "Columns/Hash.h"

using namespace segfold;

PooledArray<uint64_t> segfold::hashRows(llvm::ArrayRef<Column> keys,
                                        RowNumbers rows,
                                        arrow::MemoryPool *pool) {
  // Any word would do that labels seldom have.
  constexpr uint64_t kNullWord = 0xA076'1D64'78BD'642F;
  PooledArray<uint64_t> hashes(rows.size(), pool);
  // With `LabelSet`'s own hash, a partition's labels would crowd into one
  // corner of its table.
  llvm::fill(hashes, 0xE703'7ED1'A0B4'28DB);
  for (const Column &key : keys) {
    Positions positions(key, rows, pool);
    visitLabels(
        *key.values->data, [&, to = hashes.data(), from = positions.numbers,
                            allValid = !positions.mayHaveNulls](auto read) {
          auto mixAll = [to, from, read](auto isValid) {
            for (size_t i = 0; i < from.size(); ++i) {
              uint64_t word = isValid(i) ? getWord(read(from[i])) : kNullWord;
              to[i] = mixWords(to[i] ^ word, 0) * 0x9E37'79B9'7F4A'7C15;
            }
          };
          if (allValid)
            mixAll([](size_t) { return true; });
          else
            mixAll([&](size_t i) { return positions.isValid(i); });
        });
  }
  return hashes;
}

PooledArray<uint8_t> segfold::getHashBytes(llvm::ArrayRef<uint64_t> hashes,
                                           unsigned byte,
                                           arrow::MemoryPool *pool) {
  PooledArray<uint8_t> bytes(hashes.size(), pool);
  llvm::transform(hashes, bytes.begin(),
                  [shift = 56 - 8 * byte](uint64_t hash) {
                    return static_cast<uint8_t>(hash >> shift);
                  });
  return bytes;
}
