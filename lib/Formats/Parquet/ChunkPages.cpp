// Reads the pages of one column chunk, or passes over them unread.

#include "Formats/Parquet/ChunkPages.h"

#include "Formats/Parquet/Snappy.h"
#include "Formats/Storage/ObjectFile.h"
#include "llvm/ADT/STLExtras.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <parquet/metadata.h>

using namespace segfold;

using parquet::ParquetException;

/// Arrow's own buffered stream would allocate and copy each page, and would
/// read those that are skipped. This one lends parts of its one buffer.
class ChunkPages::Stream : public arrow::io::InputStream {
public:
  Stream(std::shared_ptr<arrow::io::RandomAccessFile> file, int64_t begin,
         int64_t end, arrow::MemoryPool *pool)
      : file(std::move(file)), position(begin), end(end) {
    PARQUET_ASSIGN_OR_THROW(window, arrow::AllocateResizableBuffer(0, pool));
  }

  /// `InputStream::Advance` reads, and cannot be overridden. After this call
  /// the next read only moves on.
  void discardNextRead() { discards = true; }

  arrow::Result<std::string_view> Peek(int64_t bytes) override {
    bytes = std::min(bytes, end - position);
    if (bytes > held) {
      // After a skipped page there may well be another.
      int64_t ahead = std::exchange(hasDiscarded, false) ? 0 : 1 << 16;
      ARROW_RETURN_NOT_OK(fill(std::min(bytes + ahead, end - position)));
    }
    return std::string_view(*window).substr(start, std::min(bytes, held));
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t bytes) override {
    std::string_view read;
    if (hasDiscarded = std::exchange(discards, false); !hasDiscarded) {
      ARROW_ASSIGN_OR_RAISE(read, Peek(bytes));
      bytes = std::ssize(read);
    }
    int64_t dropped = std::min(bytes, held);
    start += dropped;
    held -= dropped;
    position += std::min(bytes, end - position);
    return std::make_shared<arrow::Buffer>(read);
  }

  arrow::Result<int64_t> Read(int64_t bytes, void *out) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> read, Read(bytes));
    std::copy_n(read->data(), read->size(), static_cast<uint8_t *>(out));
    return read->size();
  }

  arrow::Result<int64_t> Tell() const override { return position; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

private:
  arrow::Status fill(int64_t bytes) {
    if (bytes > window->size())
      ARROW_RETURN_NOT_OK(window->Resize(bytes));
    uint8_t *first = window->mutable_data();
    std::memmove(first, first + std::exchange(start, 0), held);
    ARROW_ASSIGN_OR_RAISE(
        int64_t read,
        file->ReadAt(position + held, bytes - held, first + held));
    held += read;
    return {};
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file;
  int64_t position, end;
  /// From `start` on, it has the `held` bytes that follow `position`.
  std::unique_ptr<arrow::ResizableBuffer> window;
  int64_t start = 0, held = 0;
  bool discards = false, hasDiscarded = false;
};

ChunkPages::ChunkPages(std::shared_ptr<arrow::io::RandomAccessFile> file,
                       const parquet::ColumnChunkMetaData &chunk,
                       const parquet::ColumnDescriptor &column,
                       const parquet::ApplicationVersion &writer,
                       VectorLevel level, arrow::MemoryPool *pool)
    : level(level) {
  using Version = parquet::ApplicationVersion;
  if (chunk.crypto_metadata())
    throw ParquetException("the column '", column.name(), "' is encrypted");
  int64_t begin = chunk.data_page_offset();
  if (chunk.has_dictionary_page() && chunk.dictionary_page_offset() > 0)
    begin = std::min(begin, chunk.dictionary_page_offset());
  int64_t length = chunk.total_compressed_size();
  PARQUET_ASSIGN_OR_THROW(int64_t size, file->GetSize());
  if (begin < 0 || length < 0 || length > size - begin)
    throw ParquetException("the column '", column.name(),
                           "' does not lie within the file");
  // Early versions of parquet-mr did not count the dictionary's header.
  if (writer.VersionLt(Version::PARQUET_816_FIXED_VERSION()))
    length = std::min(length + 100, size - begin);

  stream = std::make_shared<Stream>(
      readAhead(std::move(file), begin, begin + length, Reading::Whole), begin,
      begin + length, pool);
  parquet::ReaderProperties properties(pool);
  properties.set_page_checksum_verification(true);
  arrow::Compression::type codec = chunk.compression();
  if (codec == arrow::Compression::SNAPPY) {
    PARQUET_ASSIGN_OR_THROW(decompressed,
                            arrow::AllocateResizableBuffer(0, pool));
    codec = arrow::Compression::UNCOMPRESSED;
  }
  pages = parquet::PageReader::Open(
      stream, chunk.num_values(), codec, properties, column,
      /*always_compressed=*/
      writer.VersionLt(Version::PARQUET_CPP_10353_FIXED_VERSION()));
}

ChunkPages::~ChunkPages() = default;

llvm::ArrayRef<uint8_t> ChunkPages::decompress(const parquet::Page &page) {
  llvm::ArrayRef<uint8_t> stored(page.data(), page.size()), levels;
  if (!decompressed)
    return stored;
  // The second version of data pages compresses only the values.
  if (page.type() == parquet::PageType::DATA_PAGE_V2) {
    const auto &second = static_cast<const parquet::DataPageV2 &>(page);
    if (!second.is_compressed())
      return stored;
    levels = stored.take_front(int64_t{second.repetition_levels_byte_length()} +
                               second.definition_levels_byte_length());
  }
  if (levels.size() == stored.size())
    return stored;
  SnappyBlock block(stored.drop_front(levels.size()));
  size_t size = levels.size() + block.getSize();
  PARQUET_THROW_NOT_OK(decompressed->Resize(size, /*shrink_to_fit=*/false));
  block.decompress(llvm::copy(levels, decompressed->mutable_data()), level);
  return {decompressed->data(), size};
}

ChunkPages::Page ChunkPages::next(int64_t &unwanted) {
  pages->set_data_page_filter([&](const parquet::DataPageStats &page) {
    if (page.num_values > unwanted)
      return false;
    unwanted -= page.num_values;
    stream->discardNextRead();
    return true;
  });
  Page page{pages->NextPage()};
  if (page.header)
    page.bytes = decompress(*page.header);
  return page;
}
