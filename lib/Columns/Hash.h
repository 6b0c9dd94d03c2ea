// Hashes labels.

#ifndef SEGFOLD_COLUMNS_HASH_H
#define SEGFOLD_COLUMNS_HASH_H

#include "Columns/Rows.h"
#include "Columns/Visit.h"

#include <arrow/type.h>

#include <cmath>
#include <cstring>

namespace segfold {

inline uint64_t mixWords(uint64_t a, uint64_t b) {
  auto product = static_cast<unsigned __int128>(a ^ 0x9E37'79B9'7F4A'7C15) *
                 (b ^ 0xD6E8'FEB8'6659'FD93);
  return static_cast<uint64_t>(product ^ product >> 64);
}

template <typename T>
uint64_t loadAs(const char *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

/// Set in the word of a label of 8 to 15 bytes. Its word and its tail, which is
/// its last 8 bytes, tell it from every other label.
constexpr uint64_t kHasTail = uint64_t{1} << 62;
/// Set in the word of a longer label.
constexpr uint64_t kIsHash = uint64_t{1} << 63;

inline bool hasTail(uint64_t word) {
  return word >= kHasTail && word < kIsHash;
}

inline uint64_t getTail(std::string_view label) {
  return loadAs<uint64_t>(label.data() + label.size() - 8);
}

/// Returns the label itself if that fits, and otherwise a hash of it. It reads
/// in overlapping pieces, which never leaves the label and needs no loop for
/// most.
[[gnu::always_inline]] inline uint64_t getWord(std::string_view label) {
  const char *bytes = label.data();
  uint64_t size = label.size();
  if (size >= 8 && size < 16) {
    uint64_t head = size << 56 | loadAs<uint64_t>(bytes) << 8 >> 8;
    return (head ^ mixWords(getTail(label), 0) >> 2) | kHasTail;
  }
  if (size >= 16) {
    uint64_t hash = size;
    for (size_t i = 0; i + 8 < size; i += 8)
      hash = mixWords(hash ^ loadAs<uint64_t>(bytes + i), size);
    return mixWords(hash ^ getTail(label), size) | kIsHash;
  }
  if (size >= 4)
    return size << 56 | loadAs<uint32_t>(bytes) |
           loadAs<uint32_t>(bytes + size - 4) << 8 * (size - 4);
  if (!size)
    return 0;
  return size << 56 | loadAs<uint8_t>(bytes) |
         loadAs<uint8_t>(bytes + size / 2) << 8 |
         loadAs<uint8_t>(bytes + size - 1) << 16;
}

inline uint64_t getWord(uint64_t label) { return label; }

/// Calls `visit` with a function from a valid row to its label: its bytes, or a
/// word if it has at most 8. All NaNs are one label, and so are both zeros.
template <typename Visit>
void visitLabels(const arrow::ArrayData &data, Visit visit) {
  auto visitFloats = [&]<typename Float, typename Word>(Float, Word) {
    visit([floats = data.GetValues<Float>(1)](int64_t i) -> uint64_t {
      return std::bit_cast<Word>(std::isnan(floats[i])
                                     ? std::numeric_limits<Float>::quiet_NaN()
                                     : floats[i] + Float{0});
    });
  };
  arrow::Type::type id = data.type->id();
  if (id == arrow::Type::BOOL)
    return visit([bits = BitReader{data.GetValues<uint8_t>(1, 0)},
                  first = data.offset](int64_t i) -> uint64_t {
      return bits[first + i];
    });
  if (id == arrow::Type::FLOAT)
    return visitFloats(float(), uint32_t());
  if (id == arrow::Type::DOUBLE)
    return visitFloats(double(), uint64_t());
  int width = data.type->byte_width();
  if (width != 1 && width != 2 && width != 4 && width != 8)
    return visitBytes(data, visit);
  visitWord(width, [&]<typename Word>(Word) {
    visit([words = data.GetValues<Word>(1)](int64_t i) -> uint64_t {
      return words[i];
    });
  });
}

/// Returns a hash of each of some rows' keys together. It depends only on their
/// labels, so all threads agree on it.
PooledArray<uint64_t> hashRows(llvm::ArrayRef<Column> keys, RowNumbers rows,
                               arrow::MemoryPool *pool);

/// Returns one byte of each hash, counted from the top, as its partition.
PooledArray<uint8_t> getHashBytes(llvm::ArrayRef<uint64_t> hashes,
                                  unsigned byte, arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_COLUMNS_HASH_H
