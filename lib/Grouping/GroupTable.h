// A worker's groups: their codebooks, and a record of slots for each.

#ifndef SEGFOLD_GROUPING_GROUPTABLE_H
#define SEGFOLD_GROUPING_GROUPTABLE_H

#include "Grouping/Codebook.h"
#include "Grouping/Groups.h"
#include "Grouping/TupleSet.h"

namespace segfold {

/// Keys form Pairs while an array of all their combinations is small, or well
/// used. Beyond that their codes are hashed together, as a tuple. When a key
/// outgrows the layout, the groups are taken out and merged into a new one.
class GroupTable {
public:
  GroupTable(llvm::ArrayRef<ColumnType> keys, RecordType record,
             arrow::MemoryPool *pool);

  /// From now on it hashes where an array would need more records than this.
  void limitCodes(uint64_t most);

  /// How the scan finds each row's record: `sum(key * stride) - origin`.
  struct Addressing {
    struct Key {
      Column column;
      uint64_t null, stride;
    };
    /// For a column that has the number of each row's group.
    static Addressing of(Column numbers) {
      return {{{std::move(numbers), 0, 1}}};
    }

    llvm::SmallVector<Key> keys;
    uint64_t origin = 0;
  };

  /// Makes room for the `selected` rows of a batch with these keys.
  Addressing findOrCreateGroups(llvm::ArrayRef<Column> keys,
                                const uint8_t *selected) {
    return findOrCreateGroups(keys, selected, 0);
  }

  /// Returns the group of each row that the last call has found one for.
  std::vector<uint32_t> getNumbers(const Addressing &addressing) const;

  /// Whether offsets for these keys would need a new layout, with more than
  /// `codes` for one of them.
  bool mayOutgrow(llvm::ArrayRef<Column> keys, uint64_t codes) const;

  /// Whether the last call hashed each row, and not only a dictionary's labels.
  bool hashesRows() const;
  /// Whether it pays to tell `findOrCreateGroups` which rows are selected.
  bool wantsSelection() const;

  /// Whether a key's code is its number in a hash table, and not an offset.
  bool hashesKey(size_t key) const { return codebooks[key].isHashed(); }
  bool hashesTuples() const { return tuples.has_value(); }

  void *getRecords() { return records->mutable_data(); }
  uint64_t getCapacity() const { return capacity; }
  /// Returns the constant K of a kernel for this table, or 0 for none.
  unsigned getGroupClass() const;

  /// Returns the entries of its largest hash table.
  uint64_t countHashed() const;
  uint64_t countBytes() const;
  /// Returns the records of an array for all its keys, in which none hashes
  /// over `mostLabels`. Where there can be none, it returns `UINT64_MAX`.
  uint64_t countDenseCodes(uint64_t mostLabels) const;

  void merge(const Groups &groups);

  /// Whether each record stands for the same group in both.
  bool hasSameLayout(const GroupTable &other) const;
  /// Returns what each key has had, if all are offsets.
  std::optional<std::vector<Codebook::Seen>> getSeen() const;
  /// Moves such a table to the layout for exactly this, which includes that.
  void layOut(llvm::ArrayRef<Codebook::Seen> all);

private:
  friend class TableReader;

  /// Returns the groups that exist, and leaves the table without records.
  Groups take();
  /// For one key that stays an offset, and that `layOut` gives a wider range.
  void shiftRecords(llvm::function_ref<void()> layOut);
  Addressing findOrCreateGroups(llvm::ArrayRef<Column> keys,
                                const uint8_t *selected, uint64_t incoming);
  llvm::SmallVector<Column> encode(llvm::ArrayRef<Column> keys,
                                   const uint8_t *selected);
  Data insertTuples(llvm::ArrayRef<Column> encoded, const uint8_t *selected);
  bool keepRecords(uint64_t incoming);
  void regroup(llvm::ArrayRef<Column> keys, const uint8_t *selected,
               uint64_t incoming);
  uint64_t getProduct(uint64_t (Codebook::*factor)() const) const;
  bool fitsDenseArray(uint64_t product, uint64_t groups) const;
  void reserve(uint64_t groups);

  RecordType record;
  arrow::MemoryPool *pool;
  uint64_t mostCodes = UINT64_MAX;
  std::vector<Codebook> codebooks;
  std::optional<TupleSet> tuples;
  /// The count of tuples at which Pairs are considered again.
  uint64_t nextReview = 0;
  std::shared_ptr<arrow::ResizableBuffer> records;
  uint64_t capacity = 0;
};

} // namespace segfold

#endif // SEGFOLD_GROUPING_GROUPTABLE_H
