// Writes and opens the Parquet files of a store.

#ifndef SEGFOLD_STORE_STOREFILE_H
#define SEGFOLD_STORE_STOREFILE_H

#include "Formats/Parquet/ParquetFile.h"
#include "Store/History.h"

namespace parquet::arrow {
class FileWriter;
} // namespace parquet::arrow

namespace segfold {

/// Returns the bytes that rows take when decoded.
uint64_t countBytes(const arrow::RecordBatch &rows);

/// A segment or a partition.
struct StoreFile {
  /// Throws `Corrupt` unless it is segfold's, and has the store's columns
  /// as they were at some time.
  StoreFile(InputPtr input, const FileSystem::Path &path,
            const StoreSchema &schema, arrow::MemoryPool *pool);

  InputPtr input;
  /// How messages refer to it.
  std::string name;
  ParquetFile parquet;
  Footer footer;
};

struct Partition : StoreFile {
  Partition(InputPtr input, const FileSystem::Path &path,
            const StoreSchema &schema, arrow::MemoryPool *pool);

  /// Returns all the segments that it holds, in the order of their places.
  SegmentSpans listSegments() const;

  History history;
};

class StoreFileWriter {
public:
  /// `sortedBy` are the columns by which the caller promises to write the rows.
  /// They and the schema outlive this.
  StoreFileWriter(FileSystem &fs, const FileSystem::Path &path,
                  const StoreSchema &schema, llvm::ArrayRef<int> sortedBy,
                  uint64_t rowGroupBytes, arrow::MemoryPool *pool);
  ~StoreFileWriter();

  /// The rows have the stored schema.
  void write(const arrow::RecordBatch &rows);
  /// Returns the file, for bytes between the last rows and Parquet's footer.
  OutputFile &finishRows();
  /// Gives the footer its sizes, writes it and syncs. Returns the file's
  /// CRC-32.
  uint32_t finish(Footer &footer);

private:
  template <typename Step>
  auto guard(Step step);
  void open(bool isTiny);
  void writeRowGroup();

  const StoreSchema &schema;
  llvm::ArrayRef<int> sortedBy;
  std::string subject;
  uint64_t rowGroupBytes;
  arrow::MemoryPool *pool;
  std::shared_ptr<OutputFile> output;
  std::unique_ptr<parquet::arrow::FileWriter> writer;
  /// The rows of the next row group.
  std::vector<arrow::ArrayVector> columns;
  int64_t rowsInGroup = 0;
  uint64_t rows = 0, bytes = 0, bytesInGroup = 0;
};

} // namespace segfold

#endif // SEGFOLD_STORE_STOREFILE_H
