// Tests values against a plan's literals.

#ifndef SEGFOLD_FUNCTIONS_MATCH_H
#define SEGFOLD_FUNCTIONS_MATCH_H

#include "Columns/LabelSet.h"
#include "Program/Program.h"

namespace segfold {

class Matcher {
public:
  /// `match` outlives the matcher, and tests values of `type`.
  Matcher(const Supply &match, const ColumnType &type, arrow::MemoryPool *pool);

  /// Returns a Boolean for each value, or null. It is thread-safe.
  Data test(const Values &values) const;

private:
  const Supply &match;
  arrow::MemoryPool *pool;
  std::optional<LabelSet> members;
};

} // namespace segfold

#endif // SEGFOLD_FUNCTIONS_MATCH_H
