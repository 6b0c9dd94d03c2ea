// Looks up a batch's dictionary codes, ahead of the kernel.

#ifndef SEGFOLD_COLUMNS_EXPANDER_H
#define SEGFOLD_COLUMNS_EXPANDER_H

#include "Columns/Column.h"
#include "Columns/Vectors.h"

namespace segfold {

/// A kernel gathers value by value, and then cannot fold in vectors. Where
/// codes have at most 16 bits their dictionary stays in the cache, and it is
/// faster to look up the whole batch first. It serves one column of one thread.
class Expander {
public:
  Expander(VectorLevel level, arrow::MemoryPool *pool)
      : level(level), pool(pool) {}

  /// Returns a column with at most one level of codes, and none where they are
  /// that narrow. Integers are then as narrow as all dictionaries so far allow,
  /// so only their lane is of use. Without `needsValues` only their validity
  /// is.
  Column operator()(Column column, bool needsValues = true);

  /// Makes room for integers that later dictionaries will have.
  void expect(Range values) { range = range.join(values); }

private:
  /// A dictionary in the form in which it is looked up. Both parts are padded.
  struct Table {
    /// Null for text. A bit has a byte.
    BufferPtr values;
    Storage storage;
    /// A byte for each entry. Null if all are valid.
    BufferPtr validity;
  };

  Column keepOuterCodes(Column column, bool needsValues);
  Table makeTable(const Values &dictionary);
  BufferPtr lookUp(const Values &codes, const arrow::Buffer &table,
                   int64_t entries, unsigned bytes) const;
  BufferPtr lookUpBits(const Values &codes, const arrow::Buffer &table,
                       int64_t entries) const;

  VectorLevel level;
  arrow::MemoryPool *pool;
  Memo<Column, Column> inner;
  Collapser collapse;
  Memo<ValuesPtr, Table> tables;
  /// Only ever widens, so that few batches need a new kernel.
  Range range;
};

} // namespace segfold

#endif // SEGFOLD_COLUMNS_EXPANDER_H
