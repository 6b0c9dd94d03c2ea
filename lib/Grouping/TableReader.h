// Takes the groups out of tables.

#ifndef SEGFOLD_GROUPING_TABLEREADER_H
#define SEGFOLD_GROUPING_TABLEREADER_H

#include "Grouping/GroupTable.h"

namespace segfold {

/// Reads a slice of the records at a time, so threads can share the work. The
/// tables must not change meanwhile.
class TableReader {
public:
  /// The groups of `others`, which have the same layout, are merged in.
  explicit TableReader(const GroupTable &table,
                       std::vector<const GroupTable *> others = {});

  uint64_t countRecords() const { return records; }
  size_t countSlices() const;
  /// The groups borrow the table's labels.
  Groups read(size_t slice) const;

  /// Returns all groups at once, and borrows nothing.
  Groups copyAll() const;

private:
  Groups read(uint64_t first, uint64_t end) const;

  const GroupTable &table;
  std::vector<const GroupTable *> others;
  uint64_t records;
  /// For each key, its labels if they are hashed.
  std::vector<ValuesPtr> labels;
};

} // namespace segfold

#endif // SEGFOLD_GROUPING_TABLEREADER_H
