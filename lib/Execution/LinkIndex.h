// Finds the row of a joined table that has a key.

#ifndef SEGFOLD_EXECUTION_LINKINDEX_H
#define SEGFOLD_EXECUTION_LINKINDEX_H

#include "Columns/LabelSet.h"

namespace segfold {

/// Dense integers index an array. Other keys are hashed.
class LinkIndex {
public:
  /// Indexes `target` for keys of `keyType`. Throws `DuplicateKey`, as a
  /// message about `subject`, if it repeats a value.
  LinkIndex(const Column &target, const ColumnType &targetType,
            const ColumnType &keyType, std::string_view subject,
            arrow::MemoryPool *pool);

  /// Returns each key's row as `uint32`, or null. It is thread-safe.
  Data find(const Values &keys, arrow::MemoryPool *pool) const;

private:
  static constexpr uint32_t kNoRow = UINT32_MAX;

  Data convert(const Data &values, arrow::MemoryPool *pool) const;

  /// The type in which the two sides are compared, if theirs differ.
  std::shared_ptr<arrow::DataType> common;
  std::optional<LabelSet> labels;
  uint64_t base = 0;
  /// By offset from `base`, or by number in `labels`.
  BufferPtr rows;
  /// One more, for any key outside them, has no row.
  uint64_t slots = 0;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_LINKINDEX_H
