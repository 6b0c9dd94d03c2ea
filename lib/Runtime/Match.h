// Tests values against a plan's literals.

#ifndef SEGFOLD_RUNTIME_MATCH_H
#define SEGFOLD_RUNTIME_MATCH_H

#include "Runtime/LabelSet.h"
#include "Support/Program.h"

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

#endif // SEGFOLD_RUNTIME_MATCH_H
