// Identifies files, and notices when one changes.

#include "Formats/FileSource.h"

#include "Columns/ArrowErrors.h"
#include "Support/TextDigest.h"
#include "llvm/Support/xxhash.h"

#include <arrow/buffer.h>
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

/// Returns what follows so many words of a version. The first four are the
/// file's size, its inode, and the times of its last write and its last change.
static llvm::StringRef dropWords(llvm::StringRef version, int words) {
  while (words--)
    version = version.split(' ').second;
  return version;
}

llvm::StringRef FileSource::getInode(llvm::StringRef version) {
  return dropWords(version, 1).split(' ').first;
}

llvm::StringRef FileSource::getLastWrite(llvm::StringRef version) {
  return version.drop_back(dropWords(version, 3).size());
}

llvm::StringRef FileSource::getReading(llvm::StringRef version) {
  return dropWords(version, 4);
}

uint64_t FileSource::countBytes() const {
  return std::stoull(identity.version);
}

bool FileSource::hasChanged() const {
  return identify(identity.id, reading).version != identity.version;
}

void FileSource::checkUnchanged() const {
  if (hasChanged())
    fail(ErrorCode::VersionMismatch, "{0} changed while it was being read",
         identity.name);
}

BufferPtr FileSource::readBytes(arrow::io::RandomAccessFile &file,
                                uint64_t first, uint64_t count) const {
  return check(file.ReadAt(static_cast<int64_t>(first),
                           static_cast<int64_t>(count),
                           /*allow_short_read=*/true),
               "cannot read " + identity.name, ErrorCode::Io);
}

/// Hashing it all would cost more than a scan of a few columns does. States
/// hold these, so they never change.
Fingerprint FileSource::takeFingerprint(Poll) {
  constexpr uint64_t kSamples = 16, kSampleBytes = 8 << 10,
                     kTailBytes = kSamples * kSampleBytes;
  if (fingerprint)
    return *fingerprint;
  std::string parts = getLastWrite(identity.version).str();
  auto file = openFile(arrow::default_memory_pool());
  auto add = [&](uint64_t first, uint64_t count) {
    parts += std::to_string(llvm::xxh3_64bits(
        llvm::StringRef(std::string_view(*readBytes(*file, first, count)))));
  };
  uint64_t size = countBytes(),
           tail = size > 2 * kTailBytes ? size - kTailBytes : 0;
  for (uint64_t sample = 0; tail && sample < kSamples; ++sample)
    add(tail / kSamples * sample, kSampleBytes);
  add(tail, size - tail);
  return fingerprint.emplace(size, getDigest(parts));
}

std::shared_ptr<arrow::io::RandomAccessFile>
FileSource::openFile(arrow::MemoryPool *pool) const {
  return check(arrow::io::ReadableFile::Open(identity.id, pool),
               "cannot read " + identity.name, ErrorCode::Io);
}
