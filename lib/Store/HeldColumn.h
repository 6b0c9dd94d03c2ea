// Holds a column in memory for sorting, with repetitive text left as codes.

#ifndef SEGFOLD_STORE_HELDCOLUMN_H
#define SEGFOLD_STORE_HELDCOLUMN_H

#include <arrow/type_fwd.h>

namespace segfold {

/// Returns the values of a dictionary array, and any other array as it is.
std::shared_ptr<arrow::Array> decode(std::shared_ptr<arrow::Array> values,
                                     arrow::MemoryPool *pool);

/// Decodes a dictionary array unless its labels repeat. Joining chunks hashes
/// their labels, which would otherwise take more memory than the text itself.
std::shared_ptr<arrow::Array>
decodeUnlessRepetitive(std::shared_ptr<arrow::Array> values,
                       arrow::MemoryPool *pool);

/// Turns plain text into a dictionary array, unless hashing its labels would
/// take more than `hashBytes`. Returns any other array as it is.
std::shared_ptr<arrow::Array> encodeWithin(std::shared_ptr<arrow::Array> values,
                                           uint64_t hashBytes,
                                           arrow::MemoryPool *pool);

/// The result is a dictionary array if every chunk is one.
std::shared_ptr<arrow::Array> joinChunks(arrow::ArrayVector chunks,
                                         arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_STORE_HELDCOLUMN_H
