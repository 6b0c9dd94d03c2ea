// Finds the rows of a batch that repeat the keys of the row before.

#ifndef SEGFOLD_COLUMNS_RUNS_H
#define SEGFOLD_COLUMNS_RUNS_H

#include "Columns/Column.h"
#include "llvm/ADT/ArrayRef.h"

namespace segfold {

/// Runs are of use only if they have at least this many rows on average.
constexpr int64_t kShortestRuns = 8;

/// Returns the first row of each run of equal values. It returns none if they
/// are too short, which it sees early, and for bits, text and wide decimals.
std::vector<uint32_t> findRunStarts(const Values &values);

/// A batch, as stretches of rows in which no key changes.
class KeyRuns {
public:
  /// Returns nothing if they are too short. There is at least one key.
  static std::optional<KeyRuns> find(llvm::ArrayRef<Column> keys);

  size_t size() const { return starts.size(); }
  uint32_t getStart(size_t run) const { return starts[run]; }
  uint32_t getEnd(size_t run) const {
    return run + 1 < size() ? starts[run + 1] : rows;
  }
  uint32_t getMeanLength() const { return rows / size(); }

  /// Returns a key with one row for each run.
  Column pick(Column key, arrow::MemoryPool *pool) const;
  /// Returns a bit for each run, which is set if any of its rows' bits is.
  BufferPtr pickAny(const uint8_t *bits, arrow::MemoryPool *pool) const;
  /// Returns each run's number in each of its rows.
  Column repeat(llvm::ArrayRef<uint32_t> numbers,
                arrow::MemoryPool *pool) const;

private:
  std::vector<uint32_t> starts;
  uint32_t rows = 0;
};

} // namespace segfold

#endif // SEGFOLD_COLUMNS_RUNS_H
