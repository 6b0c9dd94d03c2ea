// Writes an append's segments in a scratch directory, and commits them all by
// renaming it.

#include "Store/Append.h"

#include "Store/RowDigest.h"
#include "Store/Split.h"
#include "Support/Cancellation.h"
#include "Support/RandomId.h"
#include "Support/TextDigest.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FileSystem.h"

#include <arrow/api.h>

using namespace segfold;

using Path = FileSystem::Path;
using BatchPtr = std::shared_ptr<arrow::RecordBatch>;

/// A compaction can hold a few columns of a row group within a small budget.
/// Each column of one also has a fixed cost.
static uint64_t getRowGroupBytes(const StoreSchema &schema) {
  return std::clamp<uint64_t>(schema.names.size() << 16, 4 << 20, 64 << 20);
}

namespace {
class Appender {
public:
  Appender(const Directory &store, const StoreSchema &schema,
           const Path &folder, const std::string &key)
      : store(store), schema(schema), folder(folder), key(key) {}

  void write(RowProducer rows, const Split &split);
  void commit(const Directory::Place &place);

  std::vector<Segment> segments;
  /// Of the rows so far, if the append has a key.
  RowDigest digest;

private:
  void writeSegment(RowProducer rows);
  bool hasAllSegments(const Path &place) const;

  const Directory &store;
  const StoreSchema &schema;
  const Path &folder;
  const std::string &key;
  /// For each segment. Its place is not known until the commit.
  std::vector<SegmentName> names;
};
} // namespace

void Appender::writeSegment(RowProducer rows) {
  Path unnamed = folder / llvm::formatv("{0}.parquet", names.size()).str();
  std::optional<StoreFileWriter> writer;
  rows([&](const BatchPtr &batch) {
    checkCancelled(store.options.cancellation);
    if (!writer && batch->num_rows())
      writer.emplace(store.fs, unnamed, schema, llvm::ArrayRef<int>(),
                     getRowGroupBytes(schema), store.pool);
    if (batch->num_rows())
      writer->write(*batch);
  });
  if (!writer)
    return;
  Footer footer{makeRandomId()};
  if (!key.empty())
    footer.appends.push_back({key, digest.str()});
  uint32_t checksum = writer->finish(footer);
  store.readBack(unnamed, schema, checksum);
  names.push_back({unnamed, names.size(), footer.id, checksum});
  segments.push_back({unnamed, footer.rows, footer.bytes});
}

/// Either way, all rows have passed before the first footer is written.
void Appender::write(RowProducer rows, const Split &split) {
  auto digested = [&](auto consume) {
    rows([&](const BatchPtr &batch) {
      if (!key.empty())
        digest.add(*batch);
      consume(batch);
    });
  };
  if (split.columns.empty())
    return writeSegment(digested);
  split.divide(digested, store.pool,
               [&](RowProducer some) { writeSegment(some); });
}

bool Appender::hasAllSegments(const Path &place) const {
  return std::ranges::includes(
      store.fs.list(place), segments, {}, {},
      [](const Segment &segment) -> const std::string & {
        return segment.path.native();
      });
}

void Appender::commit(const Directory::Place &place) {
  for (auto [segment, name] : llvm::zip_equal(segments, names)) {
    segment.path = name.str(place.writer, place.name.number, names.size());
    store.fs.rename(name.path, folder / segment.path);
  }
  store.fs.syncDirectory(folder);
  // The scratch folder's lock does not hold off another host, which may take
  // the folder for abandoned and start to empty it.
  Path target = store.getSegmentsPath() / place.name.str();
  if (!hasAllSegments(folder))
    failDeleted(folder);
  store.fs.rename(folder, target);
  if (!hasAllSegments(target)) {
    store.fs.rename(target, folder);
    failDeleted(folder);
  }
  store.fs.syncDirectory(store.getSegmentsPath());
  Ledger::record(store.fs, store.getLedgerPath(),
                 {place.name.number, segments.size(), key});
  for (Segment &segment : segments)
    segment.path = target / segment.path;
}

/// Each directory is synced into its parent before the next is made.
static void createDirectories(FileSystem &fs, const Path &path) {
  auto isMissing = [](const Path &directory) {
    std::error_code ignored;
    return !directory.empty() &&
           !std::filesystem::is_directory(directory, ignored);
  };
  if (!isMissing(path))
    return;
  Path parent = path.parent_path();
  if (isMissing(parent))
    createDirectories(fs, parent);
  // An earlier attempt may have made the parent, and died before it synced it.
  else if (llvm::sys::fs::can_write((parent / "..").string()))
    fs.syncDirectory(parent / "..");
  fs.createDirectory(path);
  fs.syncDirectory(parent);
}

/// Gives the store the columns of `schema` that it lacks, and the latest
/// format. Both are on disk before any segment that needs them.
static void fixSchema(const Directory &store, std::optional<StoreSchema> fixed,
                      const StoreSchema &schema, const Scratch &scratch) {
  // An earlier attempt may have made `segments` or the schema, and died before
  // it synced that.
  store.fs.syncDirectory(store.root);
  if (!fixed)
    return store.writeSchema(schema, scratch);
  if (!fixed->startsWith(schema)) {
    fixed->added = schema.added;
    fixed->names = schema.names;
    fixed->types = schema.types;
  } else if (fixed->format == kStoreFormat) {
    return;
  }
  store.writeSchema(*fixed, scratch);
}

/// Returns where the append goes, or nothing if it has been made before.
static std::optional<Directory::Place> findPlace(const Directory &store,
                                                 const std::string &key) {
  // As for a reader, the segments come before the partition.
  std::optional<Directory::Place> place = store.placeAppend(key);
  if (place && !key.empty())
    if (auto partition = store.openPartition();
        partition && partition->history.findAppend(key))
      return std::nullopt;
  return place;
}

static void addRows(RowDigest &digest, const ParquetFile &file) {
  auto fields = llvm::to_vector(llvm::seq(file.getSchema()->num_fields()));
  for (int group : llvm::seq(file.getMetadata().num_row_groups()))
    for (auto next = file.read(group, fields, {}); BatchPtr batch = next();)
      digest.add(*batch);
}

/// Returns the digest of the append with `key`, or nothing if it is not known.
static std::string findDigest(const Directory &store, const std::string &key) {
  Contents contents = store.read();
  if (contents.partition)
    if (auto made = contents.partition->history.findAppend(key))
      return made->digest;
  RowDigest digest;
  try {
    for (const SegmentName &name : contents.pending) {
      if (name.appendKey != key)
        continue;
      StoreFile file = store.openSegment(name, contents.schema);
      if (const Footer::Append *made = file.footer.findAppend(key))
        return made->digest;
      addRows(digest, file.parquet);
    }
  } catch (const Error &error) {
    if (error.code() != ErrorCode::Corrupt)
      throw;
    store.log(error.what());
    return "";
  }
  return digest.str();
}

std::optional<Appended> segfold::appendRows(const Directory &store,
                                            const StoreSchema &schema,
                                            RowProducer rows,
                                            const AppendOptions &options) {
  FileSystem &fs = store.fs;
  Split split(schema, options);
  std::string key = options.id ? getDigest(*options.id) : "";
  createDirectories(fs, store.getSegmentsPath());
  Scratch scratch(store);
  Appender appender(store, schema, scratch.path, key);
  appender.write(rows, split);

  auto order = store.lock(store.getWorkPath(), FileSystem::Locking::Exclusive);
  std::optional<StoreSchema> fixed = store.readSchema();
  // Only an append that has seen the store's first columns may add to them.
  auto countFirst = [](const StoreSchema &own) {
    return own.names.size() - own.added;
  };
  if (fixed && (countFirst(*fixed) != countFirst(schema) ||
                (!fixed->startsWith(schema) && !schema.startsWith(*fixed))))
    return std::nullopt;
  std::optional<Directory::Place> place = findPlace(store, key);
  if (place)
    fixSchema(store, fixed, schema, scratch);
  if (place && !appender.segments.empty()) {
    appender.commit(*place);
    return Appended{appender.segments};
  }
  // The first attempt may have died before this.
  fs.syncDirectory(store.getSegmentsPath());
  order.reset();
  if (place)
    return Appended();
  std::string first = findDigest(store, key);
  bool isRepeat = first == appender.digest.str();
  if (!isRepeat)
    store.log(llvm::formatv(
        "the append '{0}' was made before, so nothing was added, but {1}",
        *options.id,
        first.empty() ? "its content is not on record, and may differ"
                      : "its content differs; to add these rows, give them "
                        "another id"));
  return Appended{.isRepeat = isRepeat};
}
