// Merges the groups of one chunk that have the same labels.

#ifndef SEGFOLD_GROUPING_COMBINE_H
#define SEGFOLD_GROUPING_COMBINE_H

#include "Grouping/Groups.h"

namespace segfold {

/// The chunk is as for `Groups::view`, and `hashes` are those of its keys. The
/// result borrows the chunk's labels, and lists each group where it first came.
Groups combineGroups(const Chunk &chunk, llvm::ArrayRef<uint64_t> hashes,
                     const RecordType &record, arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_GROUPING_COMBINE_H
