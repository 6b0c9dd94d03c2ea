// Keeps a lack of memory from reaching code that cannot survive it.

#ifndef SEGFOLD_SUPPORT_MEMORY_H
#define SEGFOLD_SUPPORT_MEMORY_H

#include <string_view>

namespace segfold {

/// Whether the process could allocate so many more bytes now.
bool hasHeadroom(size_t bytes);

/// Throws `Limit` unless there is room for a step of the compiler that may take
/// `bytes`. LLVM and MLIR are built without exceptions, so an allocation that
/// fails inside them leaves objects half made.
void requireRoomToCompile(size_t bytes);

/// Returns what it may take to turn a query or a plan into IR.
inline size_t getParsingBytes(std::string_view text) {
  return 128 * text.size();
}

/// Makes LLVM's containers throw `std::bad_alloc`, where they would abort. It
/// does nothing to an LLVM that the host may share.
void throwOnFailedAllocation();

} // namespace segfold

#endif // SEGFOLD_SUPPORT_MEMORY_H
