// Finds the rows whose joined rows pass their filters.

#ifndef SEGFOLD_EXECUTION_LINKSIEVE_H
#define SEGFOLD_EXECUTION_LINKSIEVE_H

#include "Columns/Rows.h"
#include "segfold/Extent.h"

namespace segfold {

class Evaluator;
struct Execution;

/// The keys of a joined table's rows that pass its filter. Any thread may use
/// it.
class PassingKeys {
public:
  /// `passes` has a bit for each row of `target`. Returns null if they are no
  /// integers, or too far apart for a bit each.
  static std::unique_ptr<PassingKeys>
  find(const Column &target, const uint8_t *passes, arrow::MemoryPool *pool);

  /// Keeps those of the rows that have such a key.
  void filter(const Values &keys, PooledArray<uint32_t> &rows) const;

private:
  uint64_t base = 0, span = 0;
  /// By offset from `base`. The one after the span is clear.
  BufferPtr bits;
};

/// In a star join most rows fail the filter on some joined table. Finding them
/// takes a bit for each, and spares their other joins, their keys and their
/// folds. It serves one thread.
class LinkSieve {
public:
  explicit LinkSieve(const Execution &execution);

  /// Returns the rows in `extent` that may be selected, if they are few.
  std::optional<PooledArray<uint32_t>> findRows(Evaluator &evaluator,
                                                Extent extent);

private:
  struct Test {
    unsigned link;
    /// The share of the rows that passed, when it was last measured.
    double share = 1;
    /// A byte for each label of the key.
    Memo<ValuesPtr, std::vector<uint8_t>> labels = {};
  };

  void apply(Test &test, Evaluator &evaluator,
             PooledArray<uint32_t> &rows) const;
  void filterValues(const Test &test, const Values &keys,
                    PooledArray<uint32_t> &rows) const;

  const Execution &execution;
  /// From the most selective.
  std::vector<Test> tests;
  uint64_t batches = 0;
};

} // namespace segfold

#endif // SEGFOLD_EXECUTION_LINKSIEVE_H
