// Tests rows against a scan's filter, to spare reading or indexing them.

#ifndef SEGFOLD_FORMATS_BATCHFILTER_H
#define SEGFOLD_FORMATS_BATCHFILTER_H

#include "Columns/Column.h"
#include "Formats/ScanRequest.h"

#include <map>

namespace segfold {

/// It serves one thread.
class BatchFilter {
public:
  explicit BatchFilter(const ScanRequest &scan) : scan(scan) {}

  /// `columns` needs only those that the filter tests. Each has at most one
  /// level of codes. It stops at the first rows that pass, so it costs little
  /// unless it saves much.
  bool passesAnyRow(llvm::ArrayRef<Column> columns, int64_t rows);
  /// Sets the bits of those that pass among the rows from `first`, which is a
  /// multiple of 64, to `end`.
  void markRows(llvm::ArrayRef<Column> columns, int64_t first, int64_t end,
                uint8_t *bits);

private:
  /// A byte of 0 or 1 for each of some rows.
  using Flags = llvm::MutableArrayRef<uint8_t>;

  void apply(const RowFilter &filter, llvm::ArrayRef<Column> columns,
             int64_t first, Flags passes);
  void apply(const RowFilter::Test &test, const Column &column, int64_t first,
             Flags passes);
  void testValues(const ValueSet &set, const Values &values, int64_t first,
                  Flags passes) const;

  const ScanRequest &scan;
  /// For each test, which entries of the last dictionary pass.
  std::map<const RowFilter::Test *, Memo<ValuesPtr, std::vector<uint8_t>>>
      entries;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_BATCHFILTER_H
