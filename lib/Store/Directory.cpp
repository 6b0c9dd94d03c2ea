// A store's directory: its names, its locks, and what it holds at one moment.

#include "Store/Directory.h"

#include "Columns/ArrowErrors.h"
#include "Support/RandomId.h"
#include "Support/Uri.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/CRC.h"

using namespace segfold;

using Locking = FileSystem::Locking;
using Path = FileSystem::Path;

/// A file or a link is not segfold's, whatever its name.
static bool isFolder(const Path &path) {
  std::error_code ignored;
  auto status = std::filesystem::symlink_status(path, ignored);
  return !std::filesystem::is_regular_file(status) &&
         !std::filesystem::is_symlink(status);
}

static bool isSegmentName(const std::string &name) {
  return SegmentName::parse(name).has_value();
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

Directory::Directory(FileSystem &fs, Path root, const RunOptions &options)
    : fs(fs), root(std::move(root)), options(options), pool(getPool(options)),
      progress(options) {
  if (this->root.empty())
    fail(ErrorCode::InvalidArgument,
         "expected the path of a store, got an empty one");
  requirePlainPath(this->root.native(), "stores");
  initializeArrow();
}

bool Directory::isStore(const Path &path) {
  return isStoreIn(*getLocalVolume(), path);
}

bool Directory::isStoreIn(Volume &volume, const Path &path) {
  // A folder of data files may happen to have a file of that name.
  auto has = [&](const char *name) { return volume.exists(path / name); };
  return has("store.json") &&
         (has("segments") || has(kPartitionName) || has(".ledger"));
}

std::optional<Path> Directory::findOwner(const Path &file) {
  Path store = file.parent_path();
  if (isSegmentName(file.filename()))
    store = store.parent_path().parent_path();
  else if (file.filename() != kPartitionName)
    return std::nullopt;
  return isStore(store) ? std::optional(store) : std::nullopt;
}

std::unique_ptr<FileSystem::Lock> Directory::lock(const Path &directory,
                                                  Locking how) const {
  return fs.lock(directory, how, [&] { progress.add(0); });
}

std::unique_ptr<FileSystem::Lock> Directory::lockAlone() const {
  requireSchema();
  std::unique_ptr<FileSystem::Lock> alone =
      lock(root, Locking::ExclusiveIfFree);
  if (!alone)
    fail(ErrorCode::Busy,
         "the store '{0}' is being compacted, or its views are being changed",
         root.string());
  return alone;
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

std::vector<SegmentName>
Directory::listSegments(llvm::ArrayRef<std::string> appends,
                        AppendTallies &tallies) const {
  auto reportForeign = [&](const Path &path) {
    log("'" + path.string() +
        "' was not written by segfold, and is left alone");
  };
  for (const std::string &name : fs.list(root))
    if (name.find_first_of("._") != 0 &&
        !llvm::is_contained(
            {getSchemaPath(), getSegmentsPath(), getPartitionPath()},
            root / name))
      reportForeign(root / name);

  std::vector<SegmentName> segments;
  for (const std::string &append : appends) {
    Path folder = getSegmentsPath() / append;
    std::optional<AppendName> parsed = AppendName::parse(append);
    if (!parsed || !isFolder(folder)) {
      reportForeign(folder);
      continue;
    }
    tallies.addFolder(parsed->number, parsed->key);
    for (const std::string &name : fs.list(folder)) {
      if (auto segment = SegmentName::parse(folder / name)) {
        tallies.addSegment(parsed->number, segment->index);
        segments.emplace_back(std::move(*segment)).appendKey = parsed->key;
      } else {
        reportForeign(folder / name);
      }
    }
  }
  return segments;
}

void Directory::reportLosses(const Ledger &ledger, const AppendTallies &tallies,
                             Contents &contents) const {
  for (const auto &[number, expected, found, key] : tallies.findLosses()) {
    contents.incompleteKeys.insert(key);
    log(llvm::formatv("the store '{0}' is missing {1} of the {2} segments of "
                      "its append {3:d12}; their rows are left out",
                      root.string(), expected - found, expected, number));
  }
  // The ledger was read first, and a partition only grows.
  uint64_t rows = contents.partition ? contents.partition->footer.rows : 0;
  if (uint64_t expected = ledger.getCompaction().rows; rows < expected)
    log(llvm::formatv("the store '{0}' is missing {1} of its {2} compacted "
                      "rows, since its partition was deleted or replaced",
                      root.string(), expected - rows, expected));
}

std::optional<Partition> Directory::openPartition() const {
  InputPtr input = openInput(fs, getPartitionPath(), pool);
  if (!input)
    return std::nullopt;
  return Partition(input, getPartitionPath(), requireSchema(), pool);
}

StoreSchema Directory::requireSchema() const {
  std::optional<StoreSchema> schema = readSchema();
  if (!schema)
    fail(ErrorCode::NotFound,
         "there is no store at '{0}'; the first append creates one",
         root.string());
  return *schema;
}

/// Tells the segments that the partition holds from the pending ones.
void Directory::sortOut(std::vector<SegmentName> segments,
                        Contents &contents) const {
  llvm::StringSet<> seen;
  std::set<SegmentSpan> taken;
  if (contents.partition && contents.partition->footer.history)
    taken.insert(contents.partition->footer.segments.begin(),
                 contents.partition->footer.segments.end());
  auto isTaken = [&](const SegmentSpan &span) {
    auto next = taken.lower_bound(span);
    return (next != taken.end() && next->countShared(span)) ||
           (next != taken.begin() && std::prev(next)->countShared(span));
  };
  for (SegmentName &segment : segments) {
    if (contents.partition &&
        contents.partition->history.hasSegment(segment.id)) {
      contents.merged.push_back(std::move(segment));
    } else if (!seen.insert(segment.id).second) {
      log("'" + segment.path.string() +
          "' is a copy of another segment, and counts once");
    } else {
      // Two hosts that write at once can give two segments one place.
      if (isTaken(segment.span))
        segment.span = SegmentSpan::ofLoneSegment(segment.id);
      taken.insert(segment.span);
      contents.pending.push_back(std::move(segment));
    }
  }
}

Contents Directory::read() const {
  Contents contents{requireSchema()};
  contents.lock = lock(getSegmentsPath(), Locking::Shared);
  // Otherwise a listing could miss an append, and still see a later one.
  auto order = lock(getWorkPath(), Locking::Shared);
  std::vector<std::string> appends = fs.list(getSegmentsPath());
  Ledger ledger(fs, getLedgerPath());
  order.reset();
  AppendTallies tallies(ledger);
  // A segment is deleted only after a partition holds it. With the listing
  // first, one that it lacks is in the partition that is opened next.
  std::vector<SegmentName> segments = listSegments(appends, tallies);
  InputPtr partition = openInput(fs, getPartitionPath(), pool);
  // A column is added before any file has it, so now the schema has them all.
  contents.schema = requireSchema();
  if (partition)
    contents.partition.emplace(partition, getPartitionPath(), contents.schema,
                               pool);
  contents.lastAppend = tallies.getLastNumber();
  reportLosses(ledger, tallies, contents);
  sortOut(std::move(segments), contents);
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
      verify(name.path, input, name.checksum);
    throw;
  }
}

void Directory::verify(const Path &path, const InputPtr &input,
                       uint32_t expected) const {
  std::string subject = "cannot read '" + path.string() + "'";
  uint32_t checksum = 0;
  constexpr int64_t kStep = 1 << 18;
  for (int64_t at = 0, size = check(input->GetSize()); at < size; at += kStep) {
    checkCancelled(options.cancellation);
    auto bytes = check(input->ReadAt(at, std::min(kStep, size - at)), subject);
    checksum = llvm::crc32(checksum,
                           {bytes->data(), static_cast<size_t>(bytes->size())});
  }
  if (checksum != expected)
    fail(ErrorCode::Corrupt, "{0}: the file fails its checksum", subject);
}

void Directory::readBack(const Path &path, const StoreSchema &schema,
                         uint32_t checksum) const {
  InputPtr input = openInput(fs, path, pool);
  if (!input)
    failDeleted(path);
  try {
    verify(path, input, checksum);
    StoreFile opened(input, path, schema, pool);
  } catch (const Error &error) {
    if (error.code() != ErrorCode::Corrupt)
      throw;
    fail(ErrorCode::Io,
         "nothing was committed, since a new file does not read back: {0}",
         error.what());
  }
}

//===----------------------------------------------------------------------===//
// Writing and deleting
//===----------------------------------------------------------------------===//

void Directory::writeSchema(const StoreSchema &schema,
                            const Scratch &scratch) const {
  auto file = fs.create(scratch.path / "schema");
  file->append(schema.str() + "\n");
  file->sync();
  fs.rename(scratch.path / "schema", getSchemaPath());
  fs.syncDirectory(root);
}

void Directory::updateSchema(
    const Scratch &scratch,
    llvm::function_ref<bool(StoreSchema &)> change) const {
  auto order = lock(getWorkPath(), Locking::Exclusive);
  StoreSchema schema = requireSchema();
  if (change(schema) || schema.format < kStoreFormat)
    writeSchema(schema, scratch);
  else // An earlier attempt may have died before it synced its change.
    fs.syncDirectory(root);
}

std::optional<Directory::Place>
Directory::placeAppend(const std::string &key) const {
  uint64_t last = 0;
  for (const std::string &name : fs.list(getSegmentsPath())) {
    std::optional<AppendName> append = AppendName::parse(name);
    if (!append)
      continue;
    // Repeating an append whose segments were all deleted brings them back.
    if (!key.empty() && append->key == key &&
        llvm::any_of(fs.list(getSegmentsPath() / name), isSegmentName))
      return std::nullopt;
    last = std::max(last, append->number);
  }
  // A compaction records a number before it deletes that folder, so with the
  // ledger second, one of the two has it.
  fs.createDirectory(getLedgerPath());
  Ledger ledger(fs, getLedgerPath());
  return Place{{std::max(last, ledger.getLastNumber()) + 1, key},
               ledger.claimWriter()};
}

void Directory::finishCompaction(const Contents &contents,
                                 uint64_t rows) const {
  const std::vector<SegmentName> &merged = contents.merged;
  fs.createDirectory(getLedgerPath());
  // The rename that made them redundant may be a crashed process's, unsynced.
  fs.syncDirectory(root);
  Ledger(fs, getLedgerPath()).record({contents.lastAppend, rows});
  auto alone = lock(getSegmentsPath(), Locking::ExclusiveIfFree);
  if (!alone) {
    if (!merged.empty())
      log("the store is being read, so the next compaction deletes the merged "
          "segments");
    return;
  }
  for (const SegmentName &segment : merged)
    fs.remove(segment.path);
  for (const std::string &name : fs.list(getSegmentsPath()))
    if (AppendName::parse(name) && isFolder(getSegmentsPath() / name))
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
  auto order = store.lock(store.getWorkPath(), Locking::Exclusive);
  for (const std::string &name : fs.list(store.getWorkPath())) {
    if (!isRandomId(name) || !isFolder(store.getWorkPath() / name))
      continue;
    if (auto free =
            store.lock(store.getWorkPath() / name, Locking::ExclusiveIfFree))
      removeScratch(fs, store.getWorkPath() / name);
  }
  fs.createDirectory(path);
  lock = store.lock(path, Locking::Exclusive);
}

Scratch::~Scratch() {
  try {
    removeScratch(fs, path);
  } catch (const std::exception &) {
    // The next call that makes a scratch directory deletes this one.
    return;
  }
}
