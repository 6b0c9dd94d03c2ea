// Puts a state's tables into a record batch of its file.

#ifndef SEGFOLD_STATE_STATEPARTS_H
#define SEGFOLD_STATE_STATEPARTS_H

#include <arrow/type_fwd.h>

namespace segfold {

/// One part stands as it is. Several make one row, in which each is a list of
/// structs: a file has one schema, and padding would multiply its size.
std::shared_ptr<arrow::RecordBatch>
packParts(const arrow::RecordBatchVector &parts);

/// Takes some columns of such a row. Returns no parts for any other batch.
arrow::RecordBatchVector unpackParts(const arrow::RecordBatch &batch);

} // namespace segfold

#endif // SEGFOLD_STATE_STATEPARTS_H
