// Merges groups into those of coarser sets of their keys.

#ifndef SEGFOLD_GROUPING_ROLLUP_H
#define SEGFOLD_GROUPING_ROLLUP_H

#include "Grouping/Groups.h"
#include "llvm/ADT/ArrayRef.h"

namespace segfold {

/// Returns the groups of each set in turn. A key's labels are null in the sets
/// that lack it, and one more key, an `int64`, numbers the sets. Each set lists
/// positions in `keys`, in ascending order.
GroupParts rollUp(GroupParts finest, llvm::ArrayRef<ColumnType> keys,
                  llvm::ArrayRef<std::vector<unsigned>> sets,
                  const RecordType &record, Workspace &workspace);

} // namespace segfold

#endif // SEGFOLD_GROUPING_ROLLUP_H
