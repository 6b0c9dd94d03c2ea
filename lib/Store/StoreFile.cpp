// Writes and opens the Parquet files of a store.

#include "Store/StoreFile.h"

#include "Columns/ArrowErrors.h"

#include <arrow/api.h>
#include <parquet/arrow/writer.h>

using namespace segfold;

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
    : subject("cannot write '" + path.string() + "'"),
      rowGroupBytes(rowGroupBytes),
      output(std::make_shared<OutputFile>(fs, path, /*isSummed=*/true)) {
  std::vector<parquet::SortingColumn> order;
  for (int column : sortedBy)
    order.push_back({column, /*descending=*/false, /*nulls_first=*/false});
  parquet::WriterProperties::Builder properties;
  // Writing, and merging later, holds a page and a dictionary for each column.
  auto share = static_cast<int64_t>(rowGroupBytes / 4 / schema.names.size());
  int64_t pageBytes = std::clamp<int64_t>(share, 1 << 14, 1 << 18);
  int64_t dictionaryBytes = std::clamp<int64_t>(share, 1 << 14, 1 << 21);
  properties.memory_pool(pool)
      ->compression(arrow::Compression::SNAPPY)
      ->enable_page_checksum()
      ->enable_write_page_index()
      ->enable_store_decimal_as_integer()
      ->data_pagesize(pageBytes)
      ->dictionary_pagesize_limit(dictionaryBytes)
      ->set_sorting_columns(order);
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

void StoreFileWriter::write(const arrow::RecordBatch &batch) {
  uint64_t size = countBytes(batch);
  if (size > rowGroupBytes / 2 && batch.num_rows() > 1) {
    write(*batch.Slice(0, batch.num_rows() / 2));
    return write(*batch.Slice(batch.num_rows() / 2));
  }
  if (bytesInGroup && bytesInGroup + size > rowGroupBytes) {
    guard([&] { return writer->NewBufferedRowGroup(); });
    bytesInGroup = 0;
  }
  guard([&] { return writer->WriteRecordBatch(batch); });
  rows += batch.num_rows();
  bytes += size;
  bytesInGroup += size;
}

uint32_t StoreFileWriter::finish(Footer &footer) {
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
