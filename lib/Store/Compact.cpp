// Sorts batches of segments into runs, merges those with the old partition, and
// commits the new one by renaming it.

#include "Store/Compact.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Store/Batching.h"
#include "Store/HeldColumn.h"
#include "Store/Merge.h"
#include "Store/Runs.h"
#include "Support/Cancellation.h"
#include "Support/RandomId.h"
#include "llvm/ADT/Sequence.h"

#include <arrow/api.h>

using namespace segfold;

using Method = CompactOptions::Method;

namespace {
/// Shares out the memory budget.
struct Budget {
  /// Each column of a block has a fixed cost, so a wide table has larger
  /// blocks, and merges fewer runs at once.
  Budget(uint64_t memory, uint64_t columns)
      : blockBytes(
            std::max(std::clamp<uint64_t>(memory / 512, 1 << 15, 1 << 20),
                     std::min(columns << 13, memory / 32))),
        fanIn(memory / 4 / blockBytes),
        sortBytes(std::min<uint64_t>(memory / 8, 1 << 30)),
        rowGroupBytes(std::min<uint64_t>(memory / 8, 1 << 26)) {}

  uint64_t blockBytes;
  /// The runs that are merged at once.
  size_t fanIn;
  uint64_t sortBytes, rowGroupBytes;
};

/// The segments that were read whole, and wait to be sorted together.
struct HeldBatch {
  std::vector<Segment> segments;
  std::vector<arrow::ArrayVector> columns;
  uint64_t bytes = 0;
};

class Compaction {
public:
  Compaction(const Directory &store, const CompactOptions &options)
      : store(store), options(options), contents(store.read()),
        budget(options.memory, contents.schema.names.size()),
        stored(contents.schema.getStored()), progress(store.progress),
        batcher(options) {
    // Only a compaction deletes, and this is the only one.
    contents.lock.reset();
  }

  CompactReport run(const UpdateViews &updateViews);

private:
  void chooseKeys();
  bool skip(const Error &error, const Segment &segment);
  std::shared_ptr<arrow::Array> makeNulls(int column, int64_t rows) const;
  uint64_t measure(const StoreFile &file) const;
  arrow::ArrayVector readColumn(const StoreFile &file, int column,
                                int firstGroup, int endGroup);
  void hold(const SegmentName &name, const StoreFile &file,
            const Segment &size);
  void sortHeld();
  void verifyByColumn(const SegmentName &name, const StoreFile &file);
  void sortByColumn(const StoreFile &file);
  void include(const SegmentName &name, const Footer &contained);
  void add(const SegmentName &name);
  void addPending();
  void reduceRuns();
  ParquetFile::Batches streamPartition();
  void writeHistory(OutputFile &output);
  void writePartition(const FileSystem::Path &path);
  void requireOldPartition() const;

  const Directory &store;
  const CompactOptions &options;
  Contents contents;
  Budget budget;
  std::shared_ptr<arrow::Schema> stored;
  Progress &progress;

  std::vector<int> keys;
  /// Whether the old partition is already in the order of the keys.
  bool keepsOrder = true;
  Batcher batcher;
  HeldBatch held;
  Footer footer;
  /// The segments that the new partition takes in, and their entries for its
  /// history.
  std::vector<SegmentName> included;
  std::vector<History::Entry> entries;
  std::optional<RunFile> spill;
  std::vector<Run> runs;
  CompactReport report;
};
} // namespace

//===----------------------------------------------------------------------===//
// Planning
//===----------------------------------------------------------------------===//

void Compaction::chooseKeys() {
  std::vector<std::string> old;
  if (contents.partition)
    old = contents.partition->footer.partedBy;
  for (const std::string &name : options.partedBy.value_or(old)) {
    int key =
        findField(*stored, name, "the store '" + store.root.string() + "'");
    if (contents.schema.types[key].kind == ColumnType::Kind::Float)
      fail(ErrorCode::TypeMismatch,
           "expected a discrete type to part by, but '{0}' is {1}", name,
           contents.schema.types[key].str());
    if (llvm::is_contained(keys, key))
      fail(ErrorCode::InvalidArgument,
           "expected each parted column once, got '{0}' twice", name);
    keys.push_back(key);
    footer.partedBy.push_back(contents.schema.names[key]);
  }
  keepsOrder = !contents.partition || footer.partedBy == old;
}

/// Returns whether `error` is the segment's own, which then stays pending.
bool Compaction::skip(const Error &error, const Segment &segment) {
  if (options.method == Method::Column ||
      !llvm::is_contained(
          {ErrorCode::Corrupt, ErrorCode::Io, ErrorCode::NotFound},
          error.code()))
    return false;
  store.log("skipped the segment '" + segment.path.string() +
            "', which stays pending: " + error.what());
  report.skipped.push_back(segment);
  return true;
}

//===----------------------------------------------------------------------===//
// Sorting
//===----------------------------------------------------------------------===//

/// They stand for a column that was added after a file was written.
std::shared_ptr<arrow::Array> Compaction::makeNulls(int column,
                                                    int64_t rows) const {
  return check(
      arrow::MakeArrayOfNull(stored->field(column)->type(), rows, store.pool));
}

/// Returns the bytes of a file's rows when decoded, with such nulls.
uint64_t Compaction::measure(const StoreFile &file) const {
  uint64_t bytes = file.footer.bytes;
  for (const auto &field : llvm::drop_begin(
           stored->fields(), file.parquet.getSchema()->num_fields()))
    bytes += file.footer.rows * std::max(field->type()->byte_width(), 4);
  return bytes;
}

arrow::ArrayVector Compaction::readColumn(const StoreFile &file, int column,
                                          int firstGroup, int endGroup) {
  arrow::ArrayVector chunks;
  try {
    for (int group = firstGroup; group < endGroup; ++group) {
      if (column >= file.parquet.getSchema()->num_fields()) {
        chunks.push_back(makeNulls(column, file.parquet.countRows(group)));
        continue;
      }
      ParquetFile::Batches next = file.parquet.read(
          group, column, {.batchRows = 1 << 20, .keepsDictionaries = true});
      while (auto batch = next()) {
        checkCancelled(store.options.cancellation);
        chunks.push_back(decodeUnlessRepetitive(batch->column(0), store.pool));
      }
    }
  } catch (const Error &error) {
    if (error.code() == ErrorCode::Cancelled)
      throw;
    fail(error.code(), "column '{0}': {1}", contents.schema.names[column],
         error.what());
  }
  return chunks;
}

void Compaction::include(const SegmentName &name, const Footer &contained) {
  SegmentSpan &span = included.emplace_back(name).span;
  span.rows = contained.rows;
  entries.push_back(History::Entry::ofSegment(name.id, span));
  const std::string &key = name.appendKey;
  if (key.empty())
    return;
  // A digest would vouch for rows that are lost.
  const Footer::Append *recorded = contents.incompleteKeys.contains(key)
                                       ? nullptr
                                       : contained.findAppend(key);
  entries.push_back(
      History::Entry::ofAppend({key, recorded ? recorded->digest : ""}));
}

void Compaction::hold(const SegmentName &name, const StoreFile &file,
                      const Segment &size) {
  std::vector<arrow::ArrayVector> own;
  try {
    store.verify(name.path, file.input, name.checksum);
    for (int column = 0; column < stored->num_fields(); ++column)
      own.push_back(readColumn(file, column, 0,
                               file.parquet.getMetadata().num_row_groups()));
  } catch (const Error &error) {
    if (skip(error, size))
      return;
    throw;
  }
  held.columns.resize(own.size());
  for (auto [all, chunks] : llvm::zip_equal(held.columns, own))
    llvm::append_range(all, chunks);
  held.bytes += measure(file);
  held.segments.push_back(size);
  include(name, file.footer);
}

void Compaction::sortHeld() {
  HeldBatch batch = std::exchange(held, {});
  if (batch.segments.empty())
    return;
  report.batches.push_back(batch.segments);
  auto load = [&](int column) {
    progress.add(0);
    return joinChunks(std::move(batch.columns[column]), store.pool);
  };
  if (!options.dryRun)
    runs.push_back(spill->sort(load, keys, batch.bytes));
}

/// The file's checksum finds any damage, and a page's can name the column.
void Compaction::verifyByColumn(const SegmentName &name,
                                const StoreFile &file) {
  try {
    store.verify(name.path, file.input, name.checksum);
  } catch (const Error &error) {
    if (error.code() != ErrorCode::Corrupt)
      throw;
    try {
      for (int group : llvm::seq(file.parquet.getMetadata().num_row_groups()))
        for (int column : llvm::seq(stored->num_fields()))
          readColumn(file, column, group, group + 1);
    } catch (const Error &located) {
      checkCancelled(store.options.cancellation);
      fail(ErrorCode::Corrupt, "{0}", located.what());
    }
    throw;
  }
}

/// A file that is too large even so gives a run for every few row groups.
void Compaction::sortByColumn(const StoreFile &file) {
  const parquet::FileMetaData &metadata = file.parquet.getMetadata();
  uint64_t rowBytes =
      measure(file) / std::max<uint64_t>(file.footer.rows, 1) + 1;
  for (int first = 0, end = 0; first < metadata.num_row_groups(); first = end) {
    uint64_t rows = 0;
    do
      rows += metadata.RowGroup(end++)->num_rows();
    while (end < metadata.num_row_groups() &&
           (rows + metadata.RowGroup(end)->num_rows()) * rowBytes <=
               budget.sortBytes);
    auto load = [&](int column) {
      progress.add(0);
      return joinChunks(readColumn(file, column, first, end), store.pool);
    };
    if (rows)
      runs.push_back(spill->sort(load, keys, rows * rowBytes));
    progress.add(rows);
  }
}

/// Measures a segment and reads it in one go, so that it is opened once, and
/// only one is open at a time.
void Compaction::add(const SegmentName &name) {
  progress.add(0);
  std::optional<Segment> given = options.sizes.find(name.path);
  Segment size = given.value_or(Segment{name.path});
  std::optional<StoreFile> file;
  try {
    if (!given || !options.dryRun)
      file.emplace(store.openSegment(name, contents.schema));
  } catch (const Error &error) {
    if (skip(error, size))
      return;
    throw;
  }
  if (file && !given)
    size = {name.path, file->footer.rows, measure(*file)};

  auto [startsBatch, isByColumn] = batcher.place(size);
  if (startsBatch)
    sortHeld();
  if (!file || options.dryRun) {
    (isByColumn ? report.byColumn : held.segments).push_back(size);
  } else if (isByColumn) {
    verifyByColumn(name, *file);
    sortByColumn(*file);
    include(name, file->footer);
    report.byColumn.push_back(size);
  } else {
    hold(name, *file, size);
    progress.add(size.rows);
  }
}

void Compaction::addPending() {
  for (const SegmentName &name : contents.pending)
    add(name);
  sortHeld();
}

//===----------------------------------------------------------------------===//
// Merging
//===----------------------------------------------------------------------===//

/// Merges neighbouring runs, until one merge can hold a block of each.
void Compaction::reduceRuns() {
  for (spill->flush(); runs.size() > budget.fanIn; spill->flush()) {
    std::vector<Run> longer;
    for (size_t first = 0; first < runs.size(); first += budget.fanIn) {
      std::vector<ParquetFile::Batches> inputs;
      for (const Run &run :
           llvm::ArrayRef(runs).drop_front(first).take_front(budget.fanIn))
        inputs.push_back(spill->read(run));
      Run &merged = longer.emplace_back();
      mergeSorted(std::move(inputs), keys, stored, budget.blockBytes,
                  store.pool, [&](const arrow::RecordBatch &rows) {
                    progress.add(0);
                    spill->extend(merged, rows);
                  });
    }
    runs = std::move(longer);
  }
}

ParquetFile::Batches Compaction::streamPartition() {
  const StoreFile &file = *contents.partition;
  auto batchRows = static_cast<int64_t>(
      budget.blockBytes /
          (measure(file) / std::max<uint64_t>(file.footer.rows, 1) + 1) +
      1);
  ParquetFile::ReadOptions sizes{.batchRows = batchRows,
                                 .batchBytes =
                                     static_cast<int64_t>(budget.blockBytes)};
  return [this, &file, sizes,
          fields = llvm::to_vector(
              llvm::seq(file.parquet.getSchema()->num_fields())),
          group = 0, next = ParquetFile::Batches()]() mutable {
    std::shared_ptr<arrow::RecordBatch> batch = next ? next() : nullptr;
    while (!batch && group < file.parquet.getMetadata().num_row_groups()) {
      next = file.parquet.read(group++, fields, sizes);
      batch = next();
    }
    if (!batch)
      return batch;
    arrow::ArrayVector columns = batch->columns();
    for (int added : llvm::seq(batch->num_columns(), stored->num_fields()))
      columns.push_back(makeNulls(added, batch->num_rows()));
    return arrow::RecordBatch::Make(stored, batch->num_rows(), columns);
  };
}

void Compaction::writeHistory(OutputFile &output) {
  SegmentSpans spans;
  if (contents.partition)
    spans = contents.partition->footer.segments;
  for (const SegmentName &name : included)
    spans.push_back(name.span);
  llvm::sort(spans);
  for (const SegmentSpan &span : spans)
    if (!span.isLone() &&
        (footer.segments.empty() || !footer.segments.back().extend(span)))
      footer.segments.push_back(span);
  const History none;
  footer.history = (contents.partition ? contents.partition->history : none)
                       .write(std::move(entries), output);
}

void Compaction::writePartition(const FileSystem::Path &path) {
  reduceRuns();
  std::vector<ParquetFile::Batches> inputs;
  if (contents.partition && keepsOrder) {
    progress.add(contents.partition->footer.rows);
    inputs.push_back(streamPartition());
  }
  for (const Run &run : runs)
    inputs.push_back(spill->read(run));
  StoreFileWriter writer(store.fs, path, contents.schema, keys,
                         budget.rowGroupBytes, store.pool);
  mergeSorted(std::move(inputs), keys, stored, budget.blockBytes, store.pool,
              [&](const arrow::RecordBatch &rows) {
                writer.write(rows);
                progress.add(rows.num_rows());
              });
  writeHistory(writer.finishRows());
  footer.id = makeRandomId();
  store.readBack(path, contents.schema, writer.finish(footer));
}

/// The store's lock does not hold off another host. Replacing the partition of
/// its compaction would lose the segments that it has deleted.
void Compaction::requireOldPartition() const {
  auto getId = [](const std::optional<Partition> &partition) {
    return partition ? partition->footer.id : "";
  };
  if (getId(store.openPartition()) != getId(contents.partition))
    fail(ErrorCode::Busy,
         "the store '{0}' was compacted meanwhile; only one host may write to "
         "a store",
         store.root.string());
}

CompactReport Compaction::run(const UpdateViews &updateViews) {
  chooseKeys();
  if (options.dryRun) {
    addPending();
    return report;
  }

  Scratch scratch(store);
  spill.emplace(store.fs, scratch.path / "runs", stored, budget.blockBytes,
                store.pool);
  if (!keepsOrder)
    sortByColumn(*contents.partition);
  addPending();

  if (!runs.empty())
    writePartition(scratch.path / "partition");
  else if (contents.partition)
    footer.rows = contents.partition->footer.rows;
  // A view that has these segments suits the old partition and the new one.
  contents.pending = included;
  if (updateViews)
    updateViews(store, contents, scratch, options.memory);
  if (!runs.empty()) {
    if (contents.schema.format < kStoreFormat)
      store.updateSchema(scratch, [](StoreSchema &) { return false; });
    requireOldPartition();
    progress.add(0);
    store.fs.rename(scratch.path / "partition", store.getPartitionPath());
  }
  llvm::append_range(contents.merged, included);
  store.finishCompaction(contents, footer.rows);
  return report;
}

CompactReport segfold::compactStore(const Directory &store,
                                    const CompactOptions &options,
                                    const UpdateViews &updateViews) {
  checkOptions(options);
  std::unique_ptr<FileSystem::Lock> alone =
      options.dryRun ? nullptr : store.lockAlone();
  return Compaction(store, options).run(updateViews);
}
