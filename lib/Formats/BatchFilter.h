// Tells from some of a batch's columns whether the others need to be read.

#ifndef SEGFOLD_FORMATS_BATCHFILTER_H
#define SEGFOLD_FORMATS_BATCHFILTER_H

#include "Columns/Column.h"
#include "Formats/ScanRequest.h"

#include <map>

namespace segfold {

/// It stops at the first rows that pass, so it costs little unless it saves
/// much. It serves one thread.
class BatchFilter {
public:
  explicit BatchFilter(const ScanRequest &scan) : scan(scan) {}

  /// `columns` needs only those that the filter tests. Each has at most one
  /// level of codes.
  bool passesAnyRow(llvm::ArrayRef<Column> columns, int64_t rows);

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
