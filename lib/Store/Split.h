// Divides an append's rows among its segments.

#ifndef SEGFOLD_STORE_SPLIT_H
#define SEGFOLD_STORE_SPLIT_H

#include "Store/Append.h"

namespace segfold {

/// By which columns an append is split.
struct Split {
  /// Has no columns if the options ask for no split.
  Split(const StoreSchema &schema, const AppendOptions &options);

  /// Calls `write` with the rows of each combination of values. It holds all
  /// rows in memory, so that only one file is open at a time.
  void divide(RowProducer rows, arrow::MemoryPool *pool,
              llvm::function_ref<void(RowProducer)> write) const;

  std::vector<int> columns;
  bool isByFirstCharacter;
  /// How messages refer to the columns.
  std::string names;
};

} // namespace segfold

#endif // SEGFOLD_STORE_SPLIT_H
