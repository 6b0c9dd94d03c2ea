// Numbers distinct tuples of codes in the order in which they are first seen.

#ifndef SEGFOLD_GROUPING_TUPLESET_H
#define SEGFOLD_GROUPING_TUPLESET_H

#include "Columns/LabelSet.h"

namespace segfold {

/// While a tuple's codes fit one word together, finding it compares that word
/// and reads no label.
class TupleSet {
public:
  /// One key's code for each row.
  using Codes = std::vector<uint32_t>;

  explicit TupleSet(arrow::MemoryPool *pool) : pool(pool) {}

  uint32_t size() const { return packed ? packed->size() : 0; }
  uint64_t countBytes() const { return packed ? packed->countBytes() : 0; }

  /// As `LabelSet::insert`. Each key's codes lie below its bound.
  Data insert(llvm::ArrayRef<Codes> keys, llvm::ArrayRef<uint64_t> bounds,
              const uint8_t *selected);

  /// Returns one key's code in each of the tuples with these numbers.
  Codes getCodes(size_t key, llvm::ArrayRef<uint32_t> numbers) const;

private:
  struct Field {
    unsigned start, bits;
  };

  void layOut(llvm::ArrayRef<uint64_t> bounds);
  Data pack(llvm::ArrayRef<Codes> keys, const uint8_t *selected);

  arrow::MemoryPool *pool;
  llvm::SmallVector<Field> fields;
  unsigned words = 0;
  std::optional<LabelSet> packed;
};

} // namespace segfold

#endif // SEGFOLD_GROUPING_TUPLESET_H
