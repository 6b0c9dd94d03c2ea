// Writes an append's segments in a scratch directory, and commits them all by
// renaming it.

#include "Store/Append.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Store/RowDigest.h"
#include "Support/Cancellation.h"
#include "Support/RandomId.h"
#include "Support/TextDigest.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FileSystem.h"

#include <arrow/api.h>
#include <arrow/compute/api.h>

using namespace segfold;

namespace compute = arrow::compute;
using Path = FileSystem::Path;
using BatchPtr = std::shared_ptr<arrow::RecordBatch>;

/// A compaction can hold a row group at a time within a small budget.
constexpr uint64_t kRowGroupBytes = 4 << 20;
constexpr int64_t kMaxSplit = 100'000;

namespace {
class Appender {
public:
  Appender(const Directory &store, const StoreSchema &schema,
           const Path &folder, const std::string &key)
      : store(store), schema(schema), folder(folder), key(key) {}

  void write(RowProducer rows, std::optional<int> splitColumn,
             bool byFirstCharacter);
  void commit(const Directory::Place &place);

  std::vector<Segment> segments;
  /// Of the rows so far, if the append has a key.
  RowDigest digest;

private:
  void writeWhole(RowProducer rows);
  void writeSplit(RowProducer rows, int column, bool byFirstCharacter);
  bool hasAllSegments(const Path &place) const;

  const Directory &store;
  const StoreSchema &schema;
  const Path &folder;
  const std::string &key;
};
} // namespace

void Appender::writeWhole(RowProducer rows) {
  Path unnamed = folder / "segment";
  std::optional<StoreFileWriter> writer;
  rows([&](const BatchPtr &batch) {
    checkCancelled(store.options.cancellation);
    if (!writer && batch->num_rows())
      writer.emplace(store.fs, unnamed, schema, llvm::ArrayRef<int>(),
                     kRowGroupBytes, store.pool);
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
  Path name = Directory::nameSegment(segments.size(), footer.id, checksum);
  store.fs.rename(unnamed, folder / name);
  segments.push_back({name, footer.rows, footer.bytes});
}

/// Holds the rows in memory, so that only one file is open at a time.
void Appender::writeSplit(RowProducer rows, int column, bool byFirstCharacter) {
  compute::ExecContext context(store.pool);
  std::vector<BatchPtr> batches;
  arrow::ArrayVector keys;
  rows([&](const BatchPtr &batch) {
    if (!batch->num_rows())
      return;
    compute::SliceOptions first(0, 1);
    arrow::Datum key = batches.emplace_back(batch)->column(column);
    if (byFirstCharacter)
      key = check(compute::CallFunction("utf8_slice_codeunits", {key}, &first,
                                        &context));
    keys.push_back(key.make_array());
  });
  if (keys.empty())
    return;

  arrow::Datum coded = check(
      compute::DictionaryEncode(std::make_shared<arrow::ChunkedArray>(keys),
                                compute::DictionaryEncodeOptions(
                                    compute::DictionaryEncodeOptions::ENCODE),
                                &context));
  int64_t values = coded.chunks().back()->data()->dictionary->length;
  if (values > kMaxSplit)
    fail(ErrorCode::Limit,
         "expected at most {0} values to split by in '{1}', got {2}", kMaxSplit,
         schema.names[column], values);
  // For each value: its rows, by batch.
  std::vector<std::vector<std::pair<size_t, std::vector<int32_t>>>> members(
      values);
  for (auto [batch, chunk] : llvm::enumerate(coded.chunks()))
    for (int32_t row = 0; row < chunk->length(); ++row) {
      auto &lists = members[chunk->data()->GetValues<int32_t>(1)[row]];
      if (lists.empty() || lists.back().first != batch)
        lists.push_back({batch, {}});
      lists.back().second.push_back(row);
    }
  for (auto &lists : members)
    writeWhole([&](auto write) {
      for (auto &[batch, list] : lists) {
        auto indices = std::make_shared<arrow::Int32Array>(
            list.size(), arrow::Buffer::Wrap(list));
        write(check(compute::Take(batches[batch], indices,
                                  compute::TakeOptions(), &context))
                  .record_batch());
      }
    });
}

/// Either way, all rows have passed before the first footer is written.
void Appender::write(RowProducer rows, std::optional<int> splitColumn,
                     bool byFirstCharacter) {
  auto digested = [&](auto consume) {
    rows([&](const BatchPtr &batch) {
      if (!key.empty())
        digest.add(*batch);
      consume(batch);
    });
  };
  splitColumn ? writeSplit(digested, *splitColumn, byFirstCharacter)
              : writeWhole(digested);
}

bool Appender::hasAllSegments(const Path &place) const {
  return std::ranges::includes(
      store.fs.list(place), segments, {}, {},
      [](const Segment &segment) -> const std::string & {
        return segment.path.native();
      });
}

/// The scratch folder's lock does not hold off another host, which may take the
/// folder for abandoned and start to empty it.
void Appender::commit(const Directory::Place &place) {
  if (!hasAllSegments(folder))
    failDeleted(folder);
  store.fs.rename(folder, place.folder);
  if (!hasAllSegments(place.folder)) {
    store.fs.rename(place.folder, folder);
    failDeleted(folder);
  }
  store.fs.syncDirectory(store.getSegmentsPath());
  store.fs.createDirectory(store.getLedgerPath());
  Ledger::record(store.fs, store.getLedgerPath(),
                 {place.number, segments.size(), key});
  for (Segment &segment : segments)
    segment.path = place.folder / segment.path;
}

static std::optional<int> findSplitColumn(const StoreSchema &schema,
                                          const AppendOptions &options) {
  if (options.splitBy && options.splitByFirstChar)
    fail(ErrorCode::InvalidArgument, "expected one way to split, got two");
  const auto &name =
      options.splitBy ? options.splitBy : options.splitByFirstChar;
  if (!name)
    return std::nullopt;
  int column = findField(*schema.getLogical(), *name, "the table");
  ColumnType::Kind kind = schema.types[column].kind;
  if (options.splitBy ? kind == ColumnType::Kind::Float
                      : kind != ColumnType::Kind::Text)
    fail(ErrorCode::TypeMismatch, "expected {0} to split by, but '{1}' is {2}",
         options.splitBy ? "a discrete type" : "text", *name,
         schema.types[column].str());
  return column;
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

/// Returns whether the store has `schema`, which it is given if it has none.
static bool fixSchema(const Directory &store, const StoreSchema &schema,
                      const Path &scratch) {
  if (std::optional<StoreSchema> fixed = store.readSchema())
    return fixed->names == schema.names && fixed->types == schema.types;
  // An earlier attempt may have made `segments`, and died before it synced it.
  store.fs.syncDirectory(store.root);
  auto file = store.fs.create(scratch / "schema");
  file->append(schema.str() + "\n");
  file->sync();
  store.fs.rename(scratch / "schema", store.getSchemaPath());
  return true;
}

/// Returns where the append goes, or nothing if it has been made before.
static std::optional<Directory::Place> findPlace(const Directory &store,
                                                 const StoreSchema &schema,
                                                 const std::string &key) {
  // As for a reader, the segments come before the partition.
  std::optional<Directory::Place> place = store.placeAppend(key);
  if (place && !key.empty())
    if (auto partition = store.openPartition(schema);
        partition && partition->footer.findAppend(key))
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
    if (const Footer::Append *made = contents.partition->footer.findAppend(key))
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
  std::optional<int> split = findSplitColumn(schema, options);
  std::string key = options.id ? getDigest(*options.id) : "";
  createDirectories(fs, store.getSegmentsPath());
  Scratch scratch(store);
  Appender appender(store, schema, scratch.path, key);
  appender.write(rows, split, /*byFirstCharacter=*/!options.splitBy);

  auto order = store.lock(store.getWorkPath(), FileSystem::Locking::Exclusive);
  if (!fixSchema(store, schema, scratch.path))
    return std::nullopt;
  // The schema, and the segments' names, must be on disk before the commit is.
  fs.syncDirectory(store.root);
  fs.syncDirectory(scratch.path);
  std::optional<Directory::Place> place = findPlace(store, schema, key);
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
