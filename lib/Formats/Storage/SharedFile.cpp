// A file for Arrow that threads share, and that so has no position.

#include "Formats/Storage/SharedFile.h"

#include <arrow/buffer.h>

using namespace segfold;

arrow::Result<int64_t> SharedFile::ReadAt(int64_t offset, int64_t bytes,
                                          bool allowsShort, void *out) {
  if (offset < 0 || bytes < 0 || (!allowsShort && bytes > size - offset))
    return arrow::Status::Invalid("it refers to bytes outside itself");
  if (bytes = std::min(bytes, size - offset); bytes <= 0)
    return 0;
  return readInto(offset,
                  {static_cast<char *>(out), static_cast<size_t>(bytes)});
}

arrow::Result<SharedFile::Bytes>
SharedFile::ReadAt(int64_t offset, int64_t bytes, bool allowsShort) {
  ARROW_ASSIGN_OR_RAISE(auto buffer,
                        arrow::AllocateResizableBuffer(
                            std::clamp<int64_t>(bytes, 0, size), pool));
  ARROW_ASSIGN_OR_RAISE(
      int64_t count,
      ReadAt(offset, buffer->size(), allowsShort, buffer->mutable_data()));
  ARROW_RETURN_NOT_OK(buffer->Resize(count));
  return buffer;
}
