// Lists some rows of a column, and copies them.

#ifndef SEGFOLD_COLUMNS_ROWS_H
#define SEGFOLD_COLUMNS_ROWS_H

#include "Columns/Column.h"
#include "llvm/ADT/ArrayRef.h"

#include <arrow/buffer.h>
#include <arrow/util/bitmap_generate.h>

namespace segfold {

/// An array of numbers from a pool. They start with no value.
template <typename T>
class PooledArray : public llvm::MutableArrayRef<T> {
public:
  PooledArray() = default;
  PooledArray(size_t size, arrow::MemoryPool *pool)
      : buffer(allocateBytes(static_cast<int64_t>(size * sizeof(T)), pool)) {
    llvm::MutableArrayRef<T>::operator=({buffer->mutable_data_as<T>(), size});
  }

  /// Keeps only the first `size`.
  void truncate(size_t size) {
    llvm::MutableArrayRef<T>::operator=(this->take_front(size));
  }

  BufferPtr buffer;
};

/// Returns a bitmap of whole words. `holds` takes each position in turn.
template <typename Holds>
BufferPtr generateBits(int64_t length, arrow::MemoryPool *pool, Holds holds) {
  BufferPtr bits = allocateBits(length, pool);
  arrow::internal::GenerateBitsUnrolled(
      bits->mutable_data(), 0, length,
      [&, next = size_t{0}]() mutable { return holds(next++); });
  return bits;
}

using RowNumbers = llvm::ArrayRef<uint32_t>;

/// Returns the rows from 0 to `rows` that have their bit in `selected`, which
/// is in whole words, or all of them.
PooledArray<uint32_t> listRows(int64_t rows, const uint8_t *selected,
                               arrow::MemoryPool *pool);
/// Returns the rows in which a mask is true.
PooledArray<uint32_t> listTrueRows(const Column &mask, arrow::MemoryPool *pool);
/// Returns the numbers as codes.
ValuesPtr viewAsCodes(const PooledArray<uint32_t> &numbers,
                      arrow::MemoryPool *pool);

/// The position of a row that has a null code.
constexpr uint32_t kNoPosition = UINT32_MAX;

/// Follows the codes of some rows to their positions in the column's values.
struct Positions {
  Positions(const Column &column, RowNumbers rows, arrow::MemoryPool *pool);

  /// Whether the row with this index in `rows` has a value.
  bool isValid(size_t index) const {
    return numbers[index] != kNoPosition &&
           (!validity || arrow::bit_util::GetBit(validity, numbers[index]));
  }

  RowNumbers numbers;
  bool mayHaveNulls;

private:
  const uint8_t *validity;
  BufferPtr buffer;
};

/// Copies some rows into an array in the plain layout.
Data takeRows(const Column &column, RowNumbers rows, arrow::MemoryPool *pool);
Data takeRows(const Data &column, RowNumbers rows, arrow::MemoryPool *pool);
/// As that, but the rows keep the range that is known of them all. That keeps
/// the groups' layout from growing batch by batch.
ValuesPtr pickRows(const ValuesPtr &all, RowNumbers rows,
                   arrow::MemoryPool *pool);
/// Returns all rows in the plain layout, and copies them unless they are.
Data makePlain(const Column &column, arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_COLUMNS_ROWS_H
