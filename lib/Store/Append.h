// Adds segments to a store.

#ifndef SEGFOLD_STORE_APPEND_H
#define SEGFOLD_STORE_APPEND_H

#include "Store/Directory.h"
#include "segfold/Store.h"

namespace segfold {

/// Passes on each batch of the rows, with the schema's stored columns.
using RowProducer = llvm::function_ref<void(
    llvm::function_ref<void(std::shared_ptr<arrow::RecordBatch>)>)>;

struct Appended {
  std::vector<Segment> segments;
  /// Whether an append with this id, and the same rows, was made before. One
  /// with other rows is logged.
  bool isRepeat = false;
};

/// Appends rows of the store's schema, which they may add columns to, or
/// creates the store with theirs. Returns nothing, and appends nothing, if it
/// has meanwhile been given other columns.
std::optional<Appended> appendRows(const Directory &store,
                                   const StoreSchema &schema, RowProducer rows,
                                   const AppendOptions &options);

} // namespace segfold

#endif // SEGFOLD_STORE_APPEND_H
