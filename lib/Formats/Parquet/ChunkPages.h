// Reads the pages of one column chunk, or passes over them unread.

#ifndef SEGFOLD_FORMATS_PARQUET_CHUNKPAGES_H
#define SEGFOLD_FORMATS_PARQUET_CHUNKPAGES_H

#include "Columns/Vectors.h"
#include "llvm/ADT/ArrayRef.h"

#include <parquet/column_page.h>
#include <parquet/column_reader.h>

namespace segfold {

/// Arrow's `PageReader` parses the headers, checks the checksums, and
/// decompresses all but Snappy. Only one page is in memory at a time.
class ChunkPages {
public:
  ChunkPages(std::shared_ptr<arrow::io::RandomAccessFile> file,
             const parquet::ColumnChunkMetaData &chunk,
             const parquet::ColumnDescriptor &column,
             const parquet::ApplicationVersion &writer, VectorLevel level,
             arrow::MemoryPool *pool);
  ~ChunkPages();

  struct Page {
    /// Null after the last page.
    std::shared_ptr<parquet::Page> header;
    llvm::ArrayRef<uint8_t> bytes = {};
  };

  /// Returns the next page, which lasts until the next call. It passes over
  /// each data page that lies within the next `unwanted` rows, and takes its
  /// rows off that count.
  Page next(int64_t &unwanted);

private:
  class Stream;

  llvm::ArrayRef<uint8_t> decompress(const parquet::Page &page);

  VectorLevel level;
  std::shared_ptr<Stream> stream;
  std::unique_ptr<parquet::PageReader> pages;
  /// Set if the pages are in Snappy.
  std::unique_ptr<arrow::ResizableBuffer> decompressed;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_PARQUET_CHUNKPAGES_H
