// Merges sorted streams of rows.

#ifndef SEGFOLD_STORE_MERGE_H
#define SEGFOLD_STORE_MERGE_H

#include "Formats/Parquet/ParquetFile.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace segfold {

/// Holds one batch of each input, and passes on batches of about `blockBytes`.
/// Rows with equal keys keep the order of their inputs.
void mergeSorted(std::vector<ParquetFile::Batches> inputs,
                 llvm::ArrayRef<int> keys,
                 const std::shared_ptr<arrow::Schema> &schema,
                 uint64_t blockBytes, arrow::MemoryPool *pool,
                 llvm::function_ref<void(const arrow::RecordBatch &)> consume);

} // namespace segfold

#endif // SEGFOLD_STORE_MERGE_H
