// Opens a Parquet file, and reads its columns a batch at a time.

#include "Formats/Parquet/ParquetFile.h"

#include "Columns/Types.h"
#include "Formats/Parquet/ParquetColumn.h"

#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

using namespace segfold;

using parquet::ParquetException;

ParquetFile::ParquetFile(std::shared_ptr<arrow::io::RandomAccessFile> opened,
                         std::string name, arrow::MemoryPool *pool)
    : file(std::move(opened)), name(std::move(name)),
      subject("cannot read " + this->name), pool(pool) {
  metadata = guard([&] {
    PARQUET_ASSIGN_OR_THROW(int64_t size, file->GetSize());
    parquet::ReaderProperties properties(pool);
    // The footer of a partition of format 1 can pass Thrift's usual limit of
    // 100 MB.
    properties.set_thrift_string_size_limit(
        static_cast<int32_t>(std::clamp<int64_t>(size, 1, INT32_MAX)));
    auto footer =
        parquet::ParquetFileReader::Open(file, properties)->metadata();
    PARQUET_THROW_NOT_OK(parquet::arrow::FromParquetSchema(
        footer->schema(), parquet::ArrowReaderProperties(),
        footer->key_value_metadata(), &schema));
    return footer;
  });
  // Arrow takes an interval for bytes.
  for (int field = 0; field < schema->num_fields(); ++field)
    if (int column = findColumn(field);
        column >= 0 &&
        metadata->schema()->Column(column)->logical_type()->is_interval())
      schema = check(schema->SetField(
          field, schema->field(field)->WithType(
                     arrow::duration(arrow::TimeUnit::MICRO))));
  leaves = listStructFields(*schema);
  fields = leaves.empty() ? schema : addStructFields(*schema);
}

int64_t ParquetFile::countRows(int rowGroup) const {
  return guard([&] {
    auto group = metadata->RowGroup(rowGroup);
    // Each row has at least one entry in each column.
    int64_t rows = group->num_rows();
    if (rows < 0 ||
        (group->num_columns() && rows > group->ColumnChunk(0)->num_values()))
      throw ParquetException(kRowsDisagree);
    return rows;
  });
}

int ParquetFile::findColumn(int field) const {
  const parquet::SchemaDescriptor &columns = *metadata->schema();
  const parquet::schema::Node *node = columns.group_node();
  int leaf = field - schema->num_fields();
  for (int child : leaf < 0 ? std::vector{field} : leaves[leaf].path) {
    const auto *group = dynamic_cast<const parquet::schema::GroupNode *>(node);
    if (!group || child >= group->field_count() ||
        group->field(child)->is_repeated())
      return -1;
    node = group->field(child).get();
  }
  return node->is_primitive() ? columns.ColumnIndex(*node) : -1;
}

bool ParquetFile::isInt96(int field) const {
  int column = findColumn(field);
  return column >= 0 && metadata->schema()->Column(column)->physical_type() ==
                            parquet::Type::INT96;
}

BufferPtr ParquetFile::readBytes(parquet::IndexLocation where) const {
  int64_t size = check(file->GetSize(), subject, ErrorCode::Io);
  if (where.offset < 0 || where.length < 0 ||
      where.length > size - where.offset)
    fail(ErrorCode::Corrupt, "{0}: a page index does not lie within the file",
         subject);
  return check(file->ReadAt(where.offset, where.length), subject,
               ErrorCode::Corrupt);
}

//===----------------------------------------------------------------------===//
// Columns
//===----------------------------------------------------------------------===//

/// A writer gives up a dictionary that grows too large. Its labels then hardly
/// repeat, and codes for only the first rows would cost another kernel.
static bool isAllCoded(const parquet::ColumnChunkMetaData &chunk) {
  return llvm::all_of(chunk.encoding_stats(), [&](auto pages) {
    return pages.page_type == parquet::PageType::DICTIONARY_PAGE ||
           isDictionaryEncoding(pages.encoding);
  });
}

ParquetFile::Cursor::Cursor(const ParquetFile &file, int rowGroup, int field,
                            ReadOptions options)
    : file(file), rowGroup(rowGroup), field(field), options(options) {}

ParquetFile::Cursor::Cursor(Cursor &&) noexcept = default;
ParquetFile::Cursor::~Cursor() = default;

std::unique_ptr<ParquetColumn> ParquetFile::Cursor::open() const {
  const arrow::Field &stored = *file.fields->field(field);
  std::string subject = "column '" + stored.name() + "' of " + file.name;
  int leaf = file.findColumn(field);
  if (leaf < 0)
    fail(ErrorCode::SchemaMismatch, "{0}: expected single values, got {1}",
         subject, stored.type()->ToString());
  const parquet::ColumnDescriptor &descriptor =
      *file.metadata->schema()->Column(leaf);
  auto group = file.metadata->RowGroup(rowGroup);
  auto chunk = group->ColumnChunk(leaf);
  if (chunk->num_values() != group->num_rows())
    throw ParquetException(kRowsDisagree);

  std::optional<ColumnType> type = getColumnType(*stored.type());
  int64_t maxEntries = -1;
  if (options.keepsDictionaries && isAllCoded(*chunk)) {
    if (type && type->isBytes())
      maxEntries = INT32_MAX;
    else if (options.isForKernels)
      maxEntries = 1 << 16; // Wider codes would gain nothing on the values.
  }
  return std::make_unique<ParquetColumn>(
      std::make_unique<ChunkPages>(file.file, *chunk, descriptor,
                                   file.metadata->writer_version(),
                                   options.level, file.pool),
      descriptor,
      ValueFormat{.physical = descriptor.physical_type(),
                  .type = getValueType(*stored.type()).GetSharedPtr(),
                  .keepsNarrowDecimals = options.keepsNarrowDecimals,
                  .subject = subject},
      ParquetColumn::Options{.maxBytes = options.batchBytes,
                             .maxEntries = maxEntries,
                             .narrowsCodes = options.isForKernels,
                             .level = options.level},
      file.pool);
}

void ParquetFile::Cursor::prepare() {
  if (!column)
    column = file.guard([&] { return open(); });
}

int64_t ParquetFile::Cursor::load(int64_t maxRows) {
  prepare();
  if (!loaded)
    loaded = file.guard([&] {
      column->skip(std::exchange(skipped, 0));
      return column->read(maxRows);
    });
  return std::min(maxRows, loaded->length);
}

std::shared_ptr<arrow::Array> ParquetFile::Cursor::get(int64_t rows) const {
  return arrow::MakeArray(rows < loaded->length ? loaded->Slice(0, rows)
                                                : loaded);
}

void ParquetFile::Cursor::advance(int64_t rows) {
  int64_t held = loaded ? loaded->length : 0;
  loaded = rows < held ? loaded->Slice(rows, held - rows) : nullptr;
  skipped += std::max<int64_t>(rows - held, 0);
}

ParquetFile::Batches ParquetFile::read(int rowGroup, llvm::ArrayRef<int> fields,
                                       ReadOptions options) const {
  auto cursors = std::make_shared<std::vector<Cursor>>();
  for (int field : fields)
    cursors->emplace_back(*this, rowGroup, field, options);
  return [this, cursors, options, fields = fields.vec(),
          rowsLeft = countRows(
              rowGroup)]() mutable -> std::shared_ptr<arrow::RecordBatch> {
    int64_t rows = std::min(options.batchRows, rowsLeft);
    if (!rows)
      return nullptr;
    for (Cursor &cursor : *cursors)
      rows = cursor.load(rows);
    arrow::FieldVector types;
    arrow::ArrayVector columns;
    for (auto [cursor, field] : llvm::zip_equal(*cursors, fields)) {
      columns.push_back(cursor.get(rows));
      types.push_back(
          this->fields->field(field)->WithType(columns.back()->type()));
      cursor.advance(rows);
    }
    rowsLeft -= rows;
    return arrow::RecordBatch::Make(arrow::schema(types), rows, columns);
  };
}
