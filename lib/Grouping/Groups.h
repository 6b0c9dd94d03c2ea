// Raw results, apart from any codebook.

#ifndef SEGFOLD_GROUPING_GROUPS_H
#define SEGFOLD_GROUPING_GROUPS_H

#include "Columns/Column.h"
#include "segfold-c/Runtime.h"

#include <functional>

namespace segfold {

/// The groups that exist. A plan with no key has exactly one.
struct Groups {
  int64_t count = 0;
  /// For each key, in its plain layout.
  std::vector<Data> labels;
  /// A record of slots for each group.
  BufferPtr records;
};

/// All that a table of groups needs to know of one grouping's records.
struct RecordType {
  unsigned bytes;
  /// Where the count lies that tells which groups exist.
  unsigned countOffset;
  std::function<std::remove_pointer_t<segfold_rt_seed_fn>> seed;
  std::function<std::remove_pointer_t<segfold_rt_merge_fn>> merge;
};

} // namespace segfold

#endif // SEGFOLD_GROUPING_GROUPS_H
