// Gives Arrow the files of the file-system seam.

#include "Store/Streams.h"

#include "Formats/Storage/SharedFile.h"
#include "Support/Fail.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"

#include <arrow/util/io_util.h>

using namespace segfold;

using arrow::Result;
using arrow::Status;

namespace {
class InputFile : public SharedFile {
public:
  InputFile(std::unique_ptr<FileSystem::ReadableFile> opened,
            arrow::MemoryPool *pool)
      : SharedFile(static_cast<int64_t>(opened->getSize()), pool),
        file(std::move(opened)) {}

private:
  Result<int64_t> readInto(int64_t offset, std::span<char> into) override try {
    return file->read(offset, into);
  } catch (const Error &error) {
    return arrow::internal::IOErrorFromErrno(EIO, error.what());
  }

  std::unique_ptr<FileSystem::ReadableFile> file;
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
