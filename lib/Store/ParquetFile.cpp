// Reads a Parquet file's row groups, a batch at a time.

#include "Store/ParquetFile.h"

#include "Store/ArrowErrors.h"

#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

using namespace segfold;

using parquet::arrow::FileReader;

template <typename Step>
static auto guard(const std::string &name, Step step) {
  return checkParquet(step, "cannot read " + name, ErrorCode::Corrupt);
}

static arrow::Result<std::unique_ptr<FileReader>>
openReader(const std::shared_ptr<arrow::io::RandomAccessFile> &file,
           const std::shared_ptr<parquet::FileMetaData> &metadata,
           parquet::ArrowReaderProperties properties, arrow::MemoryPool *pool) {
  parquet::ReaderProperties pages(pool);
  pages.set_page_checksum_verification(true);
  // Otherwise each column chunk is held in memory whole.
  pages.enable_buffered_stream();
  pages.set_buffer_size(1 << 16);
  properties.set_pre_buffer(false);
  parquet::arrow::FileReaderBuilder builder;
  ARROW_RETURN_NOT_OK(builder.Open(file, pages, metadata));
  return builder.memory_pool(pool)->properties(properties)->Build();
}

ParquetFile::ParquetFile(std::shared_ptr<arrow::io::RandomAccessFile> file,
                         std::string name, arrow::MemoryPool *pool)
    : file(std::move(file)), name(std::move(name)), pool(pool) {
  auto reader = guard(this->name, [&] {
    return openReader(this->file, nullptr, parquet::ArrowReaderProperties(),
                      pool);
  });
  metadata = reader->parquet_reader()->metadata();
  guard(this->name, [&] { return reader->GetSchema(&schema); });
}

static void addLeaves(const parquet::schema::Node &node,
                      const parquet::SchemaDescriptor &schema,
                      std::vector<int> &leaves) {
  if (node.is_primitive())
    return leaves.push_back(schema.ColumnIndex(node));
  const auto &group = static_cast<const parquet::schema::GroupNode &>(node);
  for (int i = 0; i < group.field_count(); ++i)
    addLeaves(*group.field(i), schema, leaves);
}

/// A writer gives up a dictionary that grows too large. Reading such a chunk as
/// one would hash every later value.
static bool isAllCoded(const parquet::ColumnChunkMetaData &chunk) {
  if (chunk.type() != parquet::Type::BYTE_ARRAY || !chunk.has_dictionary_page())
    return false;
  auto isCoded = [](parquet::Encoding::type encoding) {
    return encoding == parquet::Encoding::RLE_DICTIONARY ||
           encoding == parquet::Encoding::PLAIN_DICTIONARY;
  };
  return llvm::all_of(chunk.encoding_stats(), [&](auto pages) {
    return pages.page_type == parquet::PageType::DICTIONARY_PAGE ||
           isCoded(pages.encoding);
  });
}

ParquetFile::Batches ParquetFile::read(int rowGroup, llvm::ArrayRef<int> fields,
                                       ReadOptions options) const {
  std::shared_ptr<FileReader> reader;
  std::shared_ptr<arrow::RecordBatchReader> batches = guard(
      name, [&]() -> arrow::Result<std::unique_ptr<arrow::RecordBatchReader>> {
        const parquet::SchemaDescriptor &columns = *metadata->schema();
        std::vector<int> leaves;
        for (int field : fields)
          addLeaves(*columns.group_node()->field(field), columns, leaves);

        parquet::ArrowReaderProperties properties;
        properties.set_batch_size(options.batchRows);
        for (int leaf : leaves) {
          auto chunk = metadata->RowGroup(rowGroup)->ColumnChunk(leaf);
          if (!options.keepsDictionaries || !isAllCoded(*chunk) ||
              columns.Column(leaf)->logical_type()->is_decimal())
            continue;
          properties.set_read_dictionary(leaf, true);
          // Each batch gets its own copy of the dictionary.
          if (chunk->data_page_offset() - chunk->dictionary_page_offset() >
              1 << 13)
            properties.set_batch_size(16 * options.batchRows);
        }
        ARROW_ASSIGN_OR_RAISE(reader,
                              openReader(file, metadata, properties, pool));
        return reader->GetRecordBatchReader({rowGroup}, leaves);
      });

  int64_t missing = metadata->RowGroup(rowGroup)->num_rows();
  return [reader, batches, missing, name = name]() mutable {
    std::shared_ptr<arrow::RecordBatch> batch =
        guard(name, [&] { return batches->Next(); });
    missing -= batch ? batch->num_rows() : 0;
    if (batch ? missing < 0 : missing > 0)
      fail(ErrorCode::Corrupt,
           "cannot read {0}: its pages and its footer disagree on the rows",
           name);
    return batch;
  };
}
