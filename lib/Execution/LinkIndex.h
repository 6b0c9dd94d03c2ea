// Finds the row of a joined table that has a key.

#ifndef SEGFOLD_EXECUTION_LINKINDEX_H
#define SEGFOLD_EXECUTION_LINKINDEX_H

#include "Columns/LabelSet.h"

namespace segfold {

/// Dense integers index an array. Other keys are hashed.
class LinkIndex {
public:
  /// The joined side of a link.
  struct Target {
    Column column;
    ColumnType type;
    /// The rows to index, or null for all.
    const uint8_t *selected;
    /// These are for messages.
    std::string_view name, table;
    bool isSingleRow = false;
  };

  /// Indexes `target` for keys of `keyType`, on all threads. Throws
  /// `DuplicateKey` if the selected rows repeat a value.
  LinkIndex(const Target &target, const ColumnType &keyType,
            Workspace &workspace, arrow::MemoryPool *pool);

  uint64_t countBytes() const {
    return labels ? labels->countBytes() : rows->size();
  }

  /// Returns each key's row as `uint32`, or null. It is thread-safe.
  Data find(const Values &keys, arrow::MemoryPool *pool) const;

private:
  static constexpr uint32_t kNoRow = UINT32_MAX;

  Data convert(const Data &values, arrow::MemoryPool *pool) const;

  void indexOffsets(const Values &keys, const uint8_t *selected, Range range,
                    Workspace &workspace, arrow::MemoryPool *pool,
                    LabelSet::OnRepeat onRepeat);

  /// The type in which the two sides are compared, if theirs differ.
  std::shared_ptr<arrow::DataType> common;
  std::optional<LabelSet> labels;
  uint64_t base = 0;
  /// Without `labels`: by offset from `base`.
  BufferPtr rows;
  /// One more, for any key outside them, has no row.
  uint64_t slots = 0;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_LINKINDEX_H
