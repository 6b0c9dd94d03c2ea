// Turns numbers and times into unsigned words with their order, and back.

#ifndef SEGFOLD_SORTING_ORDEREDWORDS_H
#define SEGFOLD_SORTING_ORDEREDWORDS_H

#include "Columns/Rows.h"

namespace segfold {

bool hasOrderedWords(const ColumnType &type);

/// Returns a word for each value, and any word for a null. Equal labels have
/// one word.
PooledArray<uint64_t> toOrderedWords(const Values &values,
                                     const ColumnType &type,
                                     arrow::MemoryPool *pool);
Data fromOrderedWords(llvm::ArrayRef<uint64_t> words, BufferPtr validity,
                      const ColumnType &type, arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_SORTING_ORDEREDWORDS_H
