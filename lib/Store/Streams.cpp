// Gives Arrow the files of the file-system seam.

#include "Store/Streams.h"

#include "Support/Fail.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"

#include <arrow/buffer.h>
#include <arrow/util/future.h>
#include <arrow/util/io_util.h>

using namespace segfold;

using arrow::Result;
using arrow::Status;

namespace {
/// No exception may unwind through Arrow.
class InputFile : public arrow::io::RandomAccessFile {
public:
  InputFile(std::unique_ptr<FileSystem::ReadableFile> opened,
            arrow::MemoryPool *pool)
      : file(std::move(opened)), size(static_cast<int64_t>(file->getSize())),
        pool(pool) {}

  // Arrow's own versions of these two would seek.
  Result<int64_t> ReadAt(int64_t offset, int64_t bytes, void *out) override {
    return ReadAt(offset, bytes, /*allowsShort=*/true, out);
  }
  Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t offset,
                                                int64_t bytes) override {
    return ReadAt(offset, bytes, /*allowsShort=*/true);
  }

  Result<int64_t> ReadAt(int64_t offset, int64_t bytes, bool allowsShort,
                         void *out) override {
    if (offset < 0 || bytes < 0 || (!allowsShort && bytes > size - offset))
      return Status::Invalid("it refers to bytes outside itself");
    try {
      return file->read(offset,
                        {static_cast<char *>(out), static_cast<size_t>(bytes)});
    } catch (const Error &error) {
      return arrow::internal::IOErrorFromErrno(EIO, error.what());
    }
  }

  Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t offset, int64_t bytes,
                                                bool allowsShort) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer,
                          arrow::AllocateResizableBuffer(
                              std::clamp<int64_t>(bytes, 0, size), pool));
    ARROW_ASSIGN_OR_RAISE(
        int64_t count,
        ReadAt(offset, buffer->size(), allowsShort, buffer->mutable_data()));
    ARROW_RETURN_NOT_OK(buffer->Resize(count));
    return buffer;
  }

  // Arrow's own would read on a thread of its pool, which could still hold the
  // file and the memory after the call that opened them has ended.
  using Pending = arrow::Future<std::shared_ptr<arrow::Buffer>>;
  Pending ReadAsync(const arrow::io::IOContext &, int64_t offset, int64_t bytes,
                    bool allowsShort) override {
    return ReadAt(offset, bytes, allowsShort);
  }
  Pending ReadAsync(const arrow::io::IOContext &, int64_t offset,
                    int64_t bytes) override {
    return ReadAt(offset, bytes);
  }

  Result<int64_t> GetSize() override { return size; }
  Status Close() override { return {}; }
  bool closed() const override { return false; }

  // A file that threads share has no position.
  Result<int64_t> Tell() const override { return unpositioned(); }
  Status Seek(int64_t) override { return unpositioned(); }
  Result<int64_t> Read(int64_t, void *) override { return unpositioned(); }
  Result<std::shared_ptr<arrow::Buffer>> Read(int64_t) override {
    return unpositioned();
  }

private:
  static Status unpositioned() {
    return Status::NotImplemented("reading without an offset");
  }

  std::unique_ptr<FileSystem::ReadableFile> file;
  int64_t size;
  arrow::MemoryPool *pool;
};
} // namespace

InputPtr segfold::openInput(FileSystem &fs, const FileSystem::Path &path,
                            arrow::MemoryPool *pool) {
  auto file = fs.open(path);
  return file ? std::make_shared<InputFile>(std::move(file), pool) : nullptr;
}

void segfold::failDeleted(const FileSystem::Path &path) {
  fail(ErrorCode::Io,
       "'{0}' was deleted while it was in use; only one host may write to a "
       "store",
       path.string());
}

void OutputFile::rethrow() const {
  if (failure)
    std::rethrow_exception(failure);
}

void OutputFile::flush() {
  rethrow();
  if (isSummed)
    checksum = llvm::crc32(checksum, llvm::arrayRefFromStringRef(buffer));
  file->append(buffer);
  buffer.clear();
}

void OutputFile::sync() {
  flush();
  file->sync();
}

void OutputFile::append(std::string_view bytes) {
  rethrow();
  buffer += bytes;
  position += std::ssize(bytes);
  if (buffer.size() >= 1 << 18)
    flush();
}

Status OutputFile::Write(const void *data, int64_t size) try {
  append({static_cast<const char *>(data), static_cast<size_t>(size)});
  return {};
} catch (...) {
  failure = std::current_exception();
  return Status::IOError(getCurrentError().what());
}
