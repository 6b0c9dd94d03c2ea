// A store's directory: its names, its locks, and what it holds at one moment.

#include "Store/Directory.h"

#include "Store/ArrowErrors.h"
#include "Support/Cancellation.h"
#include "Support/RandomId.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/CRC.h"

using namespace segfold;

using llvm::StringRef;
using Locking = FileSystem::Locking;
using Path = FileSystem::Path;

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

/// Takes so many hexadecimal digits from the front, and then `separator`.
static bool consume(StringRef &name, size_t digits, StringRef &taken,
                    StringRef separator = "") {
  taken = name.take_front(digits);
  name = name.substr(digits);
  return taken.size() == digits && llvm::all_of(taken, llvm::isHexDigit) &&
         name.consume_front(separator);
}

static bool parseAppend(StringRef name, uint64_t &number, StringRef &key) {
  StringRef digits;
  key = "";
  return consume(name, 12, digits) && !digits.getAsInteger(10, number) &&
         (!name.consume_front("-") || consume(name, 32, key)) && name.empty();
}

/// A file or a link is not segfold's, whatever its name.
static bool isFolder(const Path &path) {
  std::error_code ignored;
  auto status = std::filesystem::symlink_status(path, ignored);
  return !std::filesystem::is_regular_file(status) &&
         !std::filesystem::is_symlink(status);
}

static bool parseSegment(StringRef name, SegmentName &segment) {
  StringRef index, id, checksum;
  bool isOurs = consume(name, 6, index, "-") && consume(name, 32, id, "-") &&
                consume(name, 8, checksum, ".parquet") && name.empty();
  segment.id = id;
  return isOurs && !checksum.getAsInteger(16, segment.checksum);
}

std::string Directory::nameSegment(size_t index, const std::string &id,
                                   uint32_t checksum) {
  return llvm::formatv("{0:d6}-{1}-{2:x-8}.parquet", index, id, checksum);
}

std::optional<Path> Directory::nameAppend(const std::string &key) const {
  uint64_t last = 0, number = 0;
  for (const std::string &name : fs.list(getSegmentsPath())) {
    StringRef used;
    if (!parseAppend(name, number, used))
      continue;
    if (!key.empty() && used == key)
      return std::nullopt;
    last = number;
  }
  return getSegmentsPath() /
         llvm::formatv("{0:d12}{1}{2}", last + 1, key.empty() ? "" : "-", key)
             .str();
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

Directory::Directory(FileSystem &fs, Path root, const RunOptions &options)
    : fs(fs), root(std::move(root)), options(options), pool(getPool(options)) {
  if (this->root.empty())
    fail(ErrorCode::InvalidArgument,
         "expected the path of a store, got an empty one");
  initializeArrow();
}

bool Directory::isStore(const Path &path) {
  // A folder of data files may happen to have a file of that name.
  std::error_code ignored;
  return std::filesystem::exists(path / "store.json", ignored) &&
         (std::filesystem::exists(path / "segments", ignored) ||
          std::filesystem::exists(path / "partition.parquet", ignored));
}

void Directory::log(const std::string &message) const {
  if (options.log)
    options.log(message);
}

std::optional<StoreSchema> Directory::readSchema() const {
  auto file = fs.open(getSchemaPath());
  if (!file)
    return std::nullopt;
  std::string text(std::min<uint64_t>(file->getSize(), 1 << 26), '\0');
  text.resize(file->read(0, text));
  return StoreSchema::parse(text, "'" + getSchemaPath().string() + "'");
}

std::vector<SegmentName> Directory::listSegments() const {
  std::vector<std::string> appends;
  {
    // Otherwise a listing could miss an append, and still see a later one.
    auto order = fs.lock(getWorkPath(), Locking::Shared);
    appends = fs.list(getSegmentsPath());
  }
  auto reportForeign = [&](const Path &path) {
    log("'" + path.string() +
        "' was not written by segfold, and is left alone");
  };
  // Beside the partition, only what could be taken for rows is worth a notice.
  for (const std::string &name : fs.list(root))
    if (name.ends_with(".parquet") && root / name != getPartitionPath())
      reportForeign(root / name);
  std::vector<SegmentName> segments;
  for (const std::string &append : appends) {
    Path folder = getSegmentsPath() / append;
    uint64_t number = 0;
    StringRef key;
    if (!parseAppend(append, number, key) || !isFolder(folder)) {
      reportForeign(folder);
      continue;
    }
    for (const std::string &name : fs.list(folder)) {
      SegmentName segment{folder / name, "", 0, key.str()};
      if (parseSegment(name, segment))
        segments.push_back(segment);
      else
        reportForeign(segment.path);
    }
  }
  return segments;
}

std::optional<StoreFile>
Directory::openPartition(const StoreSchema &schema) const {
  InputPtr input = openInput(fs, getPartitionPath(), pool);
  if (!input)
    return std::nullopt;
  StoreFile file(input, getPartitionPath(), schema, pool);
  if (file.footer.rows && file.footer.segments.empty())
    fail(ErrorCode::Corrupt, "{0} is a segment, and not a partition",
         file.name);
  return file;
}

StoreSchema Directory::requireSchema() const {
  std::optional<StoreSchema> schema = readSchema();
  if (!schema)
    fail(ErrorCode::NotFound,
         "there is no store at '{0}'; the first append creates one",
         root.string());
  return *schema;
}

Contents Directory::read() const {
  Contents contents{requireSchema()};
  contents.lock = fs.lock(getSegmentsPath(), Locking::Shared);
  // A segment is deleted only after a partition holds it. With the listing
  // first, one that it lacks is in the partition that is opened next.
  std::vector<SegmentName> segments = listSegments();
  contents.partition = openPartition(contents.schema);

  llvm::StringSet<> held, seen;
  if (contents.partition)
    for (const Footer::Member &member : contents.partition->footer.segments)
      held.insert(member.id);
  for (SegmentName &segment : segments) {
    if (held.contains(segment.id))
      contents.merged.push_back(std::move(segment));
    else if (seen.insert(segment.id).second)
      contents.pending.push_back(std::move(segment));
    else
      log("'" + segment.path.string() +
          "' is a copy of another segment, and counts once");
  }
  if (contents.pending.empty())
    contents.lock.reset();
  return contents;
}

StoreFile Directory::openSegment(const SegmentName &name,
                                 const StoreSchema &schema) const {
  InputPtr input = openInput(fs, name.path, pool);
  if (!input)
    fail(ErrorCode::NotFound, "the segment '{0}' has vanished",
         name.path.string());
  try {
    StoreFile file(input, name.path, schema, pool);
    if (file.footer.id != name.id)
      fail(ErrorCode::Corrupt, "{0} holds another segment than its name says",
           file.name);
    return file;
  } catch (const Error &error) {
    // Damage can pass for a later format, or for a lack of memory.
    if (error.code() == ErrorCode::Unsupported ||
        error.code() == ErrorCode::Limit)
      verifySegment(name, input);
    throw;
  }
}

void Directory::verifySegment(const SegmentName &name,
                              const InputPtr &input) const {
  std::string subject = "cannot read '" + name.path.string() + "'";
  uint32_t checksum = 0;
  constexpr int64_t kStep = 1 << 18;
  for (int64_t at = 0, size = check(input->GetSize()); at < size; at += kStep) {
    checkCancelled(options.cancellation);
    auto bytes = check(input->ReadAt(at, std::min(kStep, size - at)), subject);
    checksum = llvm::crc32(checksum,
                           {bytes->data(), static_cast<size_t>(bytes->size())});
  }
  if (checksum != name.checksum)
    fail(ErrorCode::Corrupt, "{0}: the file fails its checksum", subject);
}

//===----------------------------------------------------------------------===//
// Deleting
//===----------------------------------------------------------------------===//

void Directory::deleteMerged(llvm::ArrayRef<SegmentName> merged) const {
  // The rename that made them redundant may be a crashed process's, unsynced.
  fs.syncDirectory(root);
  auto alone = fs.lock(getSegmentsPath(), Locking::ExclusiveIfFree);
  if (!alone) {
    if (!merged.empty())
      log("the store is being read, so the next compaction deletes the merged "
          "segments");
    return;
  }
  for (const SegmentName &segment : merged)
    fs.remove(segment.path);
  uint64_t number = 0;
  for (const std::string &name : fs.list(getSegmentsPath()))
    if (StringRef key;
        parseAppend(name, number, key) && isFolder(getSegmentsPath() / name))
      fs.remove(getSegmentsPath() / name);
}

static void removeScratch(FileSystem &fs, const Path &path) {
  for (const std::string &name : fs.list(path))
    fs.remove(path / name);
  fs.remove(path);
}

Scratch::Scratch(const Directory &store)
    : path(store.getWorkPath() / makeRandomId()), fs(store.fs) {
  fs.createDirectory(store.getWorkPath());
  // Between its creation and its lock, a directory would look abandoned.
  auto order = fs.lock(store.getWorkPath(), Locking::Exclusive);
  for (const std::string &name : fs.list(store.getWorkPath())) {
    StringRef rest = name, id;
    if (!consume(rest, 32, id) || !rest.empty() ||
        !isFolder(store.getWorkPath() / name))
      continue;
    if (auto free =
            fs.lock(store.getWorkPath() / name, Locking::ExclusiveIfFree))
      removeScratch(fs, store.getWorkPath() / name);
  }
  fs.createDirectory(path);
  lock = fs.lock(path, Locking::Exclusive);
}

Scratch::~Scratch() {
  try {
    removeScratch(fs, path);
  } catch (const std::exception &) {
    // The next call that makes a scratch directory deletes this one.
    return;
  }
}
