// Identifies files, and notices when one changes.

#include "Formats/FileSource.h"

#include "Columns/ArrowErrors.h"
#include "Support/TextDigest.h"
#include "llvm/Support/xxhash.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

using namespace segfold;

static SourceIdentity identifyFile(const Location &file,
                                   const std::string &reading) {
  auto [id, version] = file.volume->identify(file.path);
  return {SourceIdentity::Kind::File, id, version + " " + reading,
          file.getName()};
}

FileSource::FileSource(Location file, std::string reading)
    : Source(identifyFile(file, reading)), location(std::move(file)),
      reading(std::move(reading)) {}

/// Returns what follows so many words of a version. The first four are those
/// of `FileStatus`.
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
  return location.volume->identifyAgain(identity.id).version + " " + reading !=
         identity.version;
}

void FileSource::checkUnchanged() const {
  if (hasChanged())
    failAsChanged(identity.name);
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
  // An object's tag already stands for its bytes.
  if (location.volume->isRemote())
    return fingerprint.emplace(countBytes(), getDigest(parts));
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
  checkUnchanged();
  return fingerprint.emplace(size, getDigest(parts));
}

FilePtr FileSource::openFile(arrow::MemoryPool *pool) const {
  return location.volume->open(identity.id, identity.name, pool);
}
