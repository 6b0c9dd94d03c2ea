// Numbers distinct values in the order in which they are first seen.

#ifndef SEGFOLD_COLUMNS_LABELSET_H
#define SEGFOLD_COLUMNS_LABELSET_H

#include "Columns/Column.h"
#include "Support/Workspace.h"

#include <arrow/buffer_builder.h>

namespace segfold {

/// All NaNs are one label, and so are both zeros.
class LabelSet {
public:
  /// `type` is a plain layout. Text and bytes may then come in any.
  LabelSet(std::shared_ptr<arrow::DataType> type, arrow::MemoryPool *pool);

  /// Is told two rows that have one label. It may throw.
  using OnRepeat = llvm::function_ref<void(uint32_t, uint32_t)>;
  /// Numbers the valid and selected values by their rows, on all threads. They
  /// are in a plain layout, and are shared. Only `find` may follow.
  LabelSet(const Values &values, const uint8_t *selected, Workspace &workspace,
           arrow::MemoryPool *pool, OnRepeat onRepeat);

  uint32_t size() const { return count; }
  uint64_t countBytes() const;

  /// Returns each value's number, as `uint32`, and adds those that are new,
  /// null too. A row that is not `selected` gets 0, and adds nothing.
  Data insert(const Values &values, const uint8_t *selected = nullptr);
  uint32_t insertNull();

  /// Returns each value's number, or null where it has none or is null.
  Data find(const Values &values, arrow::MemoryPool *pool) const;

  /// Returns the labels. The array borrows them, until the next insertion.
  Data getLabels() const;

private:
  /// `word` is what `getWord` gives.
  struct [[gnu::packed, gnu::aligned(4)]] Entry {
    uint64_t word;
    uint32_t number;
  };
  static constexpr uint32_t kFree = UINT32_MAX;

  template <bool kAdds, typename Read>
  friend class LabelLookup;

  uint32_t getHome(uint64_t word) const;
  uint32_t add(uint32_t slot, uint64_t word, std::string_view label);
  std::string_view getBytes(uint32_t number) const;
  uint32_t append(std::string_view label);
  const int64_t *getOffsets() const;
  /// Leaves the entries with no value.
  void allocateTable(uint64_t slots);
  void resize(uint64_t slots);

  std::shared_ptr<arrow::DataType> type;
  arrow::MemoryPool *pool;
  /// The bytes of each label, or -1 if they vary.
  int width;
  uint32_t count = 0;
  std::optional<uint32_t> null;
  arrow::BufferBuilder bytes;
  arrow::TypedBufferBuilder<int64_t> offsets;
  /// Stands in for those two, if labels are numbered by their rows.
  Data indexed;

  BufferPtr table;
  Entry *entries = nullptr;
  uint64_t capacity = 0;
  /// For labels that may have over 8 bytes: the last 8 of each entry's.
  uint64_t *tails = nullptr;
  unsigned shift = 0;
};

} // namespace segfold

#endif // SEGFOLD_COLUMNS_LABELSET_H
