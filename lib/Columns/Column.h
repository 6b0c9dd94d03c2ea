// One batch of a column, in the form in which the runtime passes it around.

#ifndef SEGFOLD_COLUMNS_COLUMN_H
#define SEGFOLD_COLUMNS_COLUMN_H

#include "Columns/Range.h"
#include "llvm/ADT/SmallVector.h"

#include <arrow/array/data.h>

#include <mutex>
#include <optional>

namespace segfold {

using Data = std::shared_ptr<arrow::ArrayData>;
using BufferPtr = std::shared_ptr<arrow::Buffer>;

/// An array in a plain layout, and what kernels need of it. That is worked out
/// once, however many batches, plans or threads ask.
class Values {
public:
  Values(Data data, arrow::MemoryPool *pool)
      : data(std::move(data)), pool(pool) {}
  /// For integers that are known to lie in `whole`, which is then their range.
  Values(Data data, std::optional<Range> whole, arrow::MemoryPool *pool)
      : data(std::move(data)), knownRange(whole), pool(pool) {}

  /// The array as a kernel takes it.
  struct Lane {
    Storage storage;
    const void *values = nullptr;
    /// Null if every value is valid.
    const uint8_t *validity = nullptr;
  };

  /// Bitmaps are in whole words, and decimals as narrow as their values allow.
  /// Bytes have only their validity.
  const Lane &getLane() const;

  /// The lane's validity. Without nulls that spares laying out the values.
  const uint8_t *getValidity() const {
    return data->GetNullCount() ? getLane().validity : nullptr;
  }

  /// Whether the lane has integers of 8 to 64 bits.
  bool hasIntegers() const {
    auto [kind, bits] = getLane().storage;
    return kind != Storage::Kind::Float && bits >= 8 && bits <= 64;
  }

  /// Measures the valid values of a lane of bits, or of integers up to 64 bits.
  Range getRange() const;

  /// Returns the same array with `whole` as its range, which must hold it, and
  /// with a lane of the narrowest integers that hold that.
  std::shared_ptr<const Values> narrowTo(Range whole) const;

  /// See `findRunStarts`.
  const std::vector<uint32_t> &getRunStarts() const;
  /// Returns the value of each of those runs.
  std::shared_ptr<const Values> getRunValues() const;

  int64_t getLength() const { return data->length; }

  const Data data;
  /// The range that it was made with, which may be wider than its values.
  const std::optional<Range> knownRange;
  /// Whether these are the labels of a whole column, each once, so that its
  /// codes stand for them in all its batches.
  bool isWholeDictionary = false;

private:
  const uint8_t *getWords(const BufferPtr &bitmap) const;
  void narrowDecimals() const;

  arrow::MemoryPool *pool;
  mutable std::once_flag hasLane, hasRange, hasRuns, hasRunValues;
  mutable Lane lane;
  mutable Range range;
  mutable std::vector<uint32_t> runStarts;
  mutable std::shared_ptr<const Values> runValues;
  mutable llvm::SmallVector<BufferPtr, 2> copies;
};

using ValuesPtr = std::shared_ptr<const Values>;

/// Row `i` is `values[codes.back()[... codes.front()[i]]]`, and is null if any
/// step is. Dictionaries and links add codes, and copy no value. What is done
/// for each value is then done once for each label, or each foreign row.
struct Column {
  ValuesPtr values;
  llvm::SmallVector<ValuesPtr, 2> codes = {};

  /// Returns the array that has an entry for each row.
  ValuesPtr &getRows() { return codes.empty() ? values : codes[0]; }
  const ValuesPtr &getRows() const { return codes.empty() ? values : codes[0]; }

  bool operator==(const Column &) const = default;
};

/// Remembers the last result of a function. Consecutive batches tend to share
/// their dictionaries, and always share their foreign columns.
template <typename Key, typename Result>
class Memo {
public:
  template <typename Make>
  const Result &get(const Key &key, Make make) {
    if (!last || last->first != key) {
      Result result = make();
      last.emplace(key, std::move(result));
    }
    return last->second;
  }

private:
  std::optional<std::pair<Key, Result>> last;
};

/// Leaves a column at most its outermost codes, which is what a kernel takes.
class Collapser {
public:
  Column operator()(Column column, arrow::MemoryPool *pool);

private:
  Memo<Column, ValuesPtr> inner;
};

BufferPtr allocateBytes(int64_t bytes, arrow::MemoryPool *pool);
/// Allocates `kPaddingBytes` more.
BufferPtr allocatePadded(int64_t bytes, arrow::MemoryPool *pool);
/// Spares a large buffer most of its page faults, and its misses of the TLB.
void preferHugePages(const arrow::Buffer &buffer);
/// Allocates a bitmap of whole words, with every bit clear.
BufferPtr allocateBits(int64_t bits, arrow::MemoryPool *pool);
/// Returns an array that borrows nothing.
Data copyArray(const arrow::ArrayData &data, arrow::MemoryPool *pool);
/// Returns an array's validity from bit 0, or null if it has no nulls.
BufferPtr copyValidity(const arrow::ArrayData &data, arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_COLUMNS_COLUMN_H
