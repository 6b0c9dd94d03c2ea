// Reads a Parquet file's row groups, a batch at a time.

#include "Formats/Parquet/ParquetFile.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Formats/Parquet/ParquetColumn.h"

#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/statistics.h>

using namespace segfold;

using parquet::arrow::FileReader;

constexpr const char *kRowsDisagree =
    "its pages and its footer disagree on the rows";

template <typename Step>
static auto guard(const std::string &name, Step step) {
  return checkParquet(step, "cannot read " + name, ErrorCode::Corrupt);
}

static arrow::Result<std::unique_ptr<FileReader>>
openReader(const std::shared_ptr<arrow::io::RandomAccessFile> &file,
           const std::shared_ptr<parquet::FileMetaData> &metadata,
           arrow::MemoryPool *pool) {
  parquet::ReaderProperties pages(pool);
  pages.set_page_checksum_verification(true);
  // Otherwise each column chunk is held in memory whole. A small file is better
  // off so: a buffered read allocates whatever a damaged page header asks for.
  ARROW_ASSIGN_OR_RAISE(int64_t size, file->GetSize());
  if (size > 1 << 20)
    pages.enable_buffered_stream();
  pages.set_buffer_size(1 << 16);
  // A partition's list of segments can pass Thrift's usual limit of 100 MB.
  pages.set_thrift_string_size_limit(
      static_cast<int32_t>(std::clamp<int64_t>(size, 1, INT32_MAX)));
  parquet::ArrowReaderProperties properties;
  properties.set_pre_buffer(false);
  parquet::arrow::FileReaderBuilder builder;
  ARROW_RETURN_NOT_OK(builder.Open(file, pages, metadata));
  return builder.memory_pool(pool)->properties(properties)->Build();
}

ParquetFile::ParquetFile(std::shared_ptr<arrow::io::RandomAccessFile> file,
                         std::string name, arrow::MemoryPool *pool)
    : file(std::move(file)), name(std::move(name)), pool(pool) {
  auto reader =
      guard(this->name, [&] { return openReader(this->file, nullptr, pool); });
  metadata = reader->parquet_reader()->metadata();
  guard(this->name, [&] { return reader->GetSchema(&schema); });
}

int64_t ParquetFile::countRows(int rowGroup) const {
  return guard(name, [&]() -> arrow::Result<int64_t> {
    auto group = metadata->RowGroup(rowGroup);
    // Each row has at least one entry in each column.
    int64_t rows = group->num_rows();
    if (rows < 0 ||
        (group->num_columns() && rows > group->ColumnChunk(0)->num_values()))
      return arrow::Status::Invalid(kRowsDisagree);
    return rows;
  });
}

/// Returns a field's column, or -1 if it is nested or repeated.
static int findFlatColumn(const parquet::SchemaDescriptor &schema, int field) {
  const parquet::schema::Node &node = *schema.group_node()->field(field);
  return node.is_primitive() && !node.is_repeated() ? schema.ColumnIndex(node)
                                                    : -1;
}

bool ParquetFile::isInt96(int field) const {
  int column = findFlatColumn(*metadata->schema(), field);
  return column >= 0 && metadata->schema()->Column(column)->physical_type() ==
                            parquet::Type::INT96;
}

std::optional<Range> ParquetFile::getRange(int rowGroup, int field) const {
  int column = findFlatColumn(*metadata->schema(), field);
  const std::shared_ptr<arrow::DataType> &type = schema->field(field)->type();
  if (column < 0 || !(arrow::is_signed_integer(type->id()) ||
                      type->id() == arrow::Type::DATE32 ||
                      type->id() == arrow::Type::TIMESTAMP))
    return std::nullopt;
  return guard(name, [&]() -> arrow::Result<std::optional<Range>> {
    // Arrow gives none where their order is unknown, or their writer got it
    // wrong.
    std::shared_ptr<parquet::Statistics> statistics =
        metadata->RowGroup(rowGroup)->ColumnChunk(column)->statistics();
    if (!statistics || !statistics->HasMinMax())
      return std::nullopt;
    Range range;
    auto read = [&](const auto &typed) { range = {typed.min(), typed.max()}; };
    if (statistics->physical_type() == parquet::Type::INT32)
      read(static_cast<const parquet::Int32Statistics &>(*statistics));
    else if (statistics->physical_type() == parquet::Type::INT64)
      read(static_cast<const parquet::Int64Statistics &>(*statistics));
    return range.isEmpty() ? std::nullopt : std::optional(range);
  });
}

/// A writer gives up a dictionary that grows too large. Its labels then hardly
/// repeat, and codes for only the first rows would cost another kernel.
static bool isAllCoded(const parquet::ColumnChunkMetaData &chunk) {
  auto isCoded = [](parquet::Encoding::type encoding) {
    return encoding == parquet::Encoding::RLE_DICTIONARY ||
           encoding == parquet::Encoding::PLAIN_DICTIONARY;
  };
  return llvm::all_of(chunk.encoding_stats(), [&](auto pages) {
    return pages.page_type == parquet::PageType::DICTIONARY_PAGE ||
           isCoded(pages.encoding);
  });
}

namespace {
/// A column that Arrow's own arrays serve well.
class ArrowColumn : public ParquetColumn {
public:
  ArrowColumn(FileReader &file, int rowGroup, int column) : file(file) {
    PARQUET_ASSIGN_OR_THROW(batches,
                            file.GetRecordBatchReader({rowGroup}, {column}));
  }

  std::shared_ptr<arrow::Array> read(int64_t maxRows) override {
    file.set_batch_size(maxRows);
    PARQUET_ASSIGN_OR_THROW(auto batch, batches->Next());
    return batch ? batch->column(0)
                 : check(arrow::MakeEmptyArray(arrow::null()));
  }

private:
  FileReader &file;
  std::unique_ptr<arrow::RecordBatchReader> batches;
};
} // namespace

/// Lines up columns that may each stop short of a whole batch.
class ParquetFile::RowGroupReader {
public:
  RowGroupReader(const ParquetFile &file, int rowGroup, ReadOptions options)
      : file(file), rowGroup(rowGroup), options(options),
        rowsLeft(file.countRows(rowGroup)) {}

  arrow::Status open(llvm::ArrayRef<int> fields);
  arrow::Result<std::shared_ptr<arrow::RecordBatch>> next();

private:
  std::unique_ptr<ParquetColumn> openField(int index);

  struct Cursor {
    std::shared_ptr<arrow::Field> field;
    std::unique_ptr<ParquetColumn> column;
    /// The rows that were read, and are in no batch yet.
    std::shared_ptr<arrow::Array> ahead = nullptr;
  };

  const ParquetFile &file;
  int rowGroup;
  ReadOptions options;
  int64_t rowsLeft;
  std::unique_ptr<FileReader> reader;
  std::vector<Cursor> cursors;
};

std::unique_ptr<ParquetColumn>
ParquetFile::RowGroupReader::openField(int index) {
  const arrow::Field &field = *file.schema->field(index);
  std::string subject = "column '" + field.name() + "' of " + file.name;
  int leaf = findFlatColumn(*file.metadata->schema(), index);
  if (leaf < 0)
    fail(ErrorCode::SchemaMismatch, "{0}: expected single values, got {1}",
         subject, field.type()->ToString());
  const parquet::ColumnDescriptor &column =
      *file.metadata->schema()->Column(leaf);
  auto group = reader->parquet_reader()->RowGroup(rowGroup);
  auto chunk = group->metadata()->ColumnChunk(leaf);
  if (chunk->num_values() != rowsLeft)
    throw parquet::ParquetException(kRowsDisagree);
  if (file.isInt96(index))
    return readInt96(column, group->GetColumnPageReader(leaf), subject,
                     file.pool);
  if (std::optional<ColumnType> type = getColumnType(*field.type());
      column.physical_type() == parquet::Type::BYTE_ARRAY && type &&
      type->isBytes())
    return readByteArrays(
        column, group->GetColumnPageReader(leaf),
        {.type = type->kind == ColumnType::Kind::Text ? arrow::utf8()
                                                      : arrow::binary(),
         .maxBytes = options.batchBytes,
         .keepsDictionary = options.keepsDictionaries && isAllCoded(*chunk)},
        file.pool);
  if (column.physical_type() == parquet::Type::FIXED_LEN_BYTE_ARRAY)
    options.batchRows =
        std::min(options.batchRows,
                 options.batchBytes / std::max(column.type_length(), 1) + 1);
  return std::make_unique<ArrowColumn>(*reader, rowGroup, leaf);
}

arrow::Status ParquetFile::RowGroupReader::open(llvm::ArrayRef<int> fields) {
  ARROW_ASSIGN_OR_RAISE(reader,
                        openReader(file.file, file.metadata, file.pool));
  for (int field : fields)
    cursors.push_back({file.schema->field(field), openField(field)});
  return {};
}

arrow::Result<std::shared_ptr<arrow::RecordBatch>>
ParquetFile::RowGroupReader::next() {
  int64_t rows = std::min(options.batchRows, rowsLeft);
  if (!rows)
    return nullptr;
  for (Cursor &cursor : cursors) {
    if (!cursor.ahead)
      cursor.ahead = cursor.column->read(rows);
    rows = std::min(rows, cursor.ahead->length());
    if (!rows)
      return arrow::Status::Invalid(kRowsDisagree);
  }
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (Cursor &cursor : cursors) {
    std::shared_ptr<arrow::Array> values = std::move(cursor.ahead);
    if (values->length() > rows) {
      cursor.ahead = values->Slice(rows);
      values = values->Slice(0, rows);
    }
    fields.push_back(cursor.field->WithType(values->type()));
    columns.push_back(std::move(values));
  }
  rowsLeft -= rows;
  return arrow::RecordBatch::Make(arrow::schema(fields), rows, columns);
}

ParquetFile::Batches ParquetFile::read(int rowGroup, llvm::ArrayRef<int> fields,
                                       ReadOptions options) const {
  auto reader = std::make_shared<RowGroupReader>(*this, rowGroup, options);
  guard(name, [&] { return reader->open(fields); });
  return [this, reader] { return guard(name, [&] { return reader->next(); }); };
}
