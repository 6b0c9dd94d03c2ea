// Reads Parquet files, with a piece for each row group.

#include "Runtime/FileSource.h"

#include <arrow/api.h>

using namespace segfold;

namespace {
class ParquetReader : public Reader {
public:
  ParquetReader(ParquetFile file, const std::string &name,
                llvm::ArrayRef<ColumnRequest> requests, arrow::MemoryPool *pool)
      : file(std::move(file)), name(name), requests(requests), pool(pool) {
    // A missing column is an error even in a file with no rows.
    makeLoader();
  }

  size_t countPieces() const override {
    return file.getMetadata().num_row_groups();
  }

  uint64_t countRows(size_t piece) override {
    return file.getMetadata().RowGroup(static_cast<int>(piece))->num_rows();
  }

  void read(size_t piece, llvm::function_ref<void(Batch)> consume) override {
    // Row groups share no dictionary, so neither do their loaders.
    ColumnLoader loader = makeLoader();
    ParquetFile::Batches next =
        file.read(static_cast<int>(piece), loader.getFields(),
                  {kBatchRows, /*keepsDictionaries=*/true});
    while (std::shared_ptr<arrow::RecordBatch> batch = next())
      loader.load(*batch, consume);
  }

private:
  ColumnLoader makeLoader() const {
    return {*file.getSchema(), requests, name, pool};
  }

  ParquetFile file;
  std::string name;
  llvm::ArrayRef<ColumnRequest> requests;
  arrow::MemoryPool *pool;
};

class ParquetSource : public FileSource {
public:
  using FileSource::FileSource;

  std::shared_ptr<arrow::Schema>
  getSchema(llvm::ArrayRef<std::string>) override {
    arrow::MemoryPool *pool = arrow::default_memory_pool();
    return ParquetFile(openFile(pool), identity.name, pool).getSchema();
  }

  std::unique_ptr<Reader> open(llvm::ArrayRef<ColumnRequest> requests,
                               arrow::MemoryPool *pool) override {
    return openParquet({openFile(pool), identity.name, pool}, identity.name,
                       requests, pool);
  }
};
} // namespace

std::unique_ptr<Reader>
segfold::openParquet(ParquetFile file, const std::string &name,
                     llvm::ArrayRef<ColumnRequest> requests,
                     arrow::MemoryPool *pool) {
  return std::make_unique<ParquetReader>(std::move(file), name, requests, pool);
}

SourcePtr segfold::makeParquetSource(const std::filesystem::path &path) {
  return std::make_shared<ParquetSource>(path);
}
