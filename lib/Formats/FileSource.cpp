// Identifies files, and notices when one changes.

#include "Formats/FileSource.h"

#include "Columns/ArrowErrors.h"

#include <arrow/io/file.h>
#include <sys/stat.h>

using namespace segfold;

namespace fs = std::filesystem;

static SourceIdentity identify(const fs::path &path, std::string_view reading) {
  struct stat status = {};
  std::error_code error(::stat(path.c_str(), &status) ? errno : 0,
                        std::generic_category());
  fs::path canonical;
  if (!error && S_ISREG(status.st_mode))
    canonical = fs::canonical(path, error);
  if (error)
    fail(error == std::errc::no_such_file_or_directory ? ErrorCode::NotFound
                                                       : ErrorCode::Io,
         "cannot read '{0}': {1}", path.string(), error.message());
  if (!S_ISREG(status.st_mode))
    fail(ErrorCode::InvalidArgument,
         "expected '{0}' to be a file, and not a pipe or a device",
         path.string());
  return {SourceIdentity::Kind::File, canonical,
          llvm::formatv("{0} {1} {2}.{3} {4}.{5} {6}", status.st_size,
                        status.st_ino, status.st_mtim.tv_sec,
                        status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                        status.st_ctim.tv_nsec, reading),
          "'" + path.string() + "'"};
}

FileSource::FileSource(const fs::path &path, std::string reading)
    : Source(identify(path, reading)), reading(std::move(reading)) {}

uint64_t FileSource::countBytes() const {
  std::error_code error;
  uint64_t bytes = fs::file_size(identity.id, error);
  return error ? 0 : bytes;
}

void FileSource::checkUnchanged() const {
  if (identify(identity.id, reading).version != identity.version)
    fail(ErrorCode::VersionMismatch, "{0} changed while it was being read",
         identity.name);
}

std::shared_ptr<arrow::io::RandomAccessFile>
FileSource::openFile(arrow::MemoryPool *pool) const {
  return check(arrow::io::ReadableFile::Open(identity.id, pool),
               "cannot read " + identity.name, ErrorCode::Io);
}
