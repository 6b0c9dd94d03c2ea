// Raw results, apart from any codebook.

#ifndef SEGFOLD_GROUPING_GROUPS_H
#define SEGFOLD_GROUPING_GROUPS_H

#include "Columns/Column.h"
#include "segfold-c/Runtime.h"

namespace segfold {

/// The groups that exist. A plan with no key has exactly one.
struct Groups {
  int64_t count = 0;
  /// For each key, in its plain layout.
  std::vector<Data> labels;
  /// `Program::recordBytes` for each group.
  BufferPtr records;
};

/// The compiled functions that work on one plan's records.
struct RecordFunctions {
  segfold_rt_seed_fn seed;
  segfold_rt_merge_fn merge;
};

} // namespace segfold

#endif // SEGFOLD_GROUPING_GROUPS_H
