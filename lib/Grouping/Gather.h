// Brings together the groups of several threads, or of several states.

#ifndef SEGFOLD_GROUPING_GATHER_H
#define SEGFOLD_GROUPING_GATHER_H

#include "Grouping/Collector.h"

namespace segfold {

/// Returns the groups of at least one collector. Each part is merged when it is
/// read. The workspace outlives them.
GroupParts gatherGroups(std::vector<std::unique_ptr<Collector>> collectors,
                        const RecordType &record, Workspace &workspace);

/// Likewise for groups with these keys, among which labels may repeat.
GroupParts mergeGroups(llvm::ArrayRef<GroupParts> inputs,
                       const std::vector<ColumnType> &keys,
                       const RecordType &record, Workspace &workspace);

} // namespace segfold

#endif // SEGFOLD_GROUPING_GATHER_H
