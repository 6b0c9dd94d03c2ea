// Puts a state's tables into a record batch of its file.

#ifndef SEGFOLD_STATE_STATEPARTS_H
#define SEGFOLD_STATE_STATEPARTS_H

#include <arrow/type_fwd.h>

namespace segfold {

/// One part stands as it is. Several make one row, in which each is a list of
/// structs: a file has one schema, and padding would multiply its size.
std::shared_ptr<arrow::RecordBatch>
packParts(const arrow::RecordBatchVector &parts);

/// Returns no parts unless the batch has `count` of them.
arrow::RecordBatchVector
unpackParts(const std::shared_ptr<arrow::RecordBatch> &batch, size_t count);

} // namespace segfold

#endif // SEGFOLD_STATE_STATEPARTS_H
