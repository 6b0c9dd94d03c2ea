// Writes and opens the Parquet files of a store.

#include "Store/StoreFile.h"

#include "Columns/ArrowErrors.h"

#include <arrow/api.h>
#include <parquet/arrow/writer.h>

using namespace segfold;

constexpr int64_t kRowGroupRows = 1 << 20;
constexpr uint64_t kTinyRows = 1 << 10;

uint64_t segfold::countBytes(const arrow::RecordBatch &rows) {
  int64_t bytes = 0;
  for (const std::shared_ptr<arrow::Array> &column : rows.columns())
    if (const auto *text =
            dynamic_cast<const arrow::BinaryArray *>(column.get()))
      bytes += text->total_values_length() + 4 * rows.num_rows();
    else
      bytes += (column->type()->bit_width() * rows.num_rows() + 7) / 8;
  return bytes;
}

StoreFile::StoreFile(InputPtr opened, const FileSystem::Path &path,
                     const StoreSchema &schema, arrow::MemoryPool *pool)
    : input(std::move(opened)), name("'" + path.string() + "'"),
      parquet(input, name, pool) {
  const parquet::FileMetaData &metadata = parquet.getMetadata();
  const auto &entries = metadata.key_value_metadata();
  if (!entries || !entries->Contains(Footer::kKey))
    fail(ErrorCode::Corrupt, "{0} was not written by segfold", name);
  footer = Footer::parse(check(entries->Get(Footer::kKey)), name);

  uint64_t rows = 0;
  for (int group = 0; group < metadata.num_row_groups(); ++group)
    rows += metadata.RowGroup(group)->num_rows();
  arrow::FieldVector fields = schema.getStored()->fields();
  fields.resize(std::clamp(parquet.getSchema()->fields().size(),
                           fields.size() - schema.added, fields.size()));
  if (rows != footer.rows ||
      !parquet.getSchema()->Equals(arrow::Schema(fields)))
    fail(ErrorCode::Corrupt,
         "{0} is damaged: expected {1} rows of the store's columns", name,
         footer.rows);
}

Partition::Partition(InputPtr opened, const FileSystem::Path &path,
                     const StoreSchema &schema, arrow::MemoryPool *pool)
    : StoreFile(std::move(opened), path, schema, pool),
      history(footer, input, name) {
  if (footer.rows && footer.segments.empty() && !footer.history)
    fail(ErrorCode::Corrupt, "{0} is a segment, and not a partition", name);
}

SegmentSpans Partition::listSegments() const {
  SegmentSpans spans = footer.segments;
  auto hasAllRows = [&] {
    uint64_t rows = 0;
    for (const SegmentSpan &span : spans)
      rows = llvm::SaturatingAdd(rows, span.rows);
    return rows == footer.rows;
  };
  if (!hasAllRows())
    llvm::append_range(spans, history.listLoneSegments());
  if (!hasAllRows())
    fail(ErrorCode::Corrupt,
         "{0} is damaged: expected as many rows as its segments have", name);
  llvm::sort(spans);
  return spans;
}

/// The file's own failure says more than what Parquet makes of it.
template <typename Step>
auto StoreFileWriter::guard(Step step) {
  try {
    return checkParquet(step, subject, ErrorCode::Io);
  } catch (const Error &) {
    output->rethrow();
    throw;
  }
}

StoreFileWriter::StoreFileWriter(FileSystem &fs, const FileSystem::Path &path,
                                 const StoreSchema &schema,
                                 llvm::ArrayRef<int> sortedBy,
                                 uint64_t rowGroupBytes,
                                 arrow::MemoryPool *pool)
    : schema(schema), sortedBy(sortedBy),
      subject("cannot write '" + path.string() + "'"),
      rowGroupBytes(rowGroupBytes), pool(pool),
      output(std::make_shared<OutputFile>(fs, path, /*isSummed=*/true)),
      columns(schema.names.size()) {}

void StoreFileWriter::open(bool isTiny) {
  std::vector<parquet::SortingColumn> order;
  for (int column : sortedBy)
    order.push_back({column, /*descending=*/false, /*nulls_first=*/false});
  parquet::WriterProperties::Builder properties;
  // A later merge holds a page and a dictionary for each column.
  auto share = static_cast<int64_t>(rowGroupBytes / 4 / schema.names.size());
  int64_t pageBytes = std::clamp<int64_t>(share, 1 << 14, 1 << 18);
  int64_t dictionaryBytes = std::clamp<int64_t>(share, 1 << 14, 1 << 21);
  properties.memory_pool(pool)
      ->compression(arrow::Compression::SNAPPY)
      ->enable_page_checksum()
      ->enable_write_page_index()
      ->enable_store_decimal_as_integer()
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->data_pagesize(pageBytes)
      ->dictionary_pagesize_limit(dictionaryBytes)
      ->set_sorting_columns(order);
  // For so few rows these take longer to write and to read than the values.
  if (isTiny)
    properties.disable_dictionary()->disable_write_page_index();
  // Times seldom repeat, but are near their neighbours.
  for (auto [name, type] : llvm::zip_equal(schema.names, schema.types))
    if (type.kind == ColumnType::Kind::Timestamp)
      properties.disable_dictionary(name)->encoding(
          name, parquet::Encoding::DELTA_BINARY_PACKED);
  writer = guard([&] {
    return parquet::arrow::FileWriter::Open(
        *schema.getStored(), pool, output, properties.build(),
        parquet::ArrowWriterProperties::Builder().store_schema()->build());
  });
}

StoreFileWriter::~StoreFileWriter() = default;

/// With one column at a time, Parquet has one encoder, which stays in the cache
/// however wide the table is.
void StoreFileWriter::writeRowGroup() {
  if (!rowsInGroup)
    return;
  if (!writer)
    open(/*isTiny=*/false);
  guard([&] { return writer->NewRowGroup(); });
  for (arrow::ArrayVector &chunks : columns)
    guard([&] {
      return writer->WriteColumnChunk(
          std::make_shared<arrow::ChunkedArray>(std::exchange(chunks, {})));
    });
  rowsInGroup = 0;
  bytesInGroup = 0;
}

void StoreFileWriter::write(const arrow::RecordBatch &batch) {
  uint64_t size = countBytes(batch);
  if (size > rowGroupBytes / 2 && batch.num_rows() > 1) {
    write(*batch.Slice(0, batch.num_rows() / 2));
    return write(*batch.Slice(batch.num_rows() / 2));
  }
  if (bytesInGroup + size > rowGroupBytes || rowsInGroup == kRowGroupRows)
    writeRowGroup();
  if (int64_t room = kRowGroupRows - rowsInGroup; batch.num_rows() > room) {
    write(*batch.Slice(0, room));
    return write(*batch.Slice(room));
  }
  for (auto [chunks, values] : llvm::zip_equal(columns, batch.columns()))
    chunks.push_back(values);
  rows += batch.num_rows();
  rowsInGroup += batch.num_rows();
  bytes += size;
  bytesInGroup += size;
}

OutputFile &StoreFileWriter::finishRows() {
  if (!writer)
    open(/*isTiny=*/rows <= kTinyRows);
  writeRowGroup();
  return *output;
}

uint32_t StoreFileWriter::finish(Footer &footer) {
  finishRows();
  footer.rows = rows;
  footer.bytes = bytes;
  guard([&] {
    ARROW_RETURN_NOT_OK(writer->AddKeyValueMetadata(
        arrow::key_value_metadata({Footer::kKey}, {footer.str()})));
    return writer->Close();
  });
  output->sync();
  return output->getChecksum();
}
