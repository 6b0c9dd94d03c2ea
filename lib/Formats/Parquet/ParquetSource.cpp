// Reads Parquet files, with a piece for each row group.

#include "Formats/FileSource.h"
#include "Support/Names.h"

#include <arrow/api.h>

using namespace segfold;

/// INT96 has no statistics that could tell.
static bool isBeyondNanoseconds(const ParquetFile &file, int field,
                                Source::Poll poll) {
  for (int group = 0; group < file.getMetadata().num_row_groups(); ++group)
    for (auto next = file.read(group, field, {}); auto batch = next();) {
      if (poll)
        poll();
      if (!batch->column(0)->type()->Equals(
              arrow::timestamp(arrow::TimeUnit::NANO)))
        return true;
    }
  return false;
}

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
    return file.countRows(static_cast<int>(piece));
  }

  void read(size_t piece, llvm::function_ref<void(Batch)> consume) override {
    // Row groups share no dictionary, so neither do their loaders.
    ColumnLoader loader = makeLoader();
    ParquetFile::Batches next =
        file.read(static_cast<int>(piece), loader.getFields(),
                  {.batchRows = kBatchRows, .keepsDictionaries = true});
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

  std::shared_ptr<arrow::Schema> getSchema(llvm::ArrayRef<std::string> names,
                                           Poll poll) override {
    arrow::MemoryPool *pool = arrow::default_memory_pool();
    ParquetFile file(openFile(pool), identity.name, pool);
    arrow::FieldVector fields = file.getSchema()->fields();
    for (auto [index, field] : llvm::enumerate(fields))
      if (auto number = static_cast<int>(index);
          file.isInt96(number) && !findName(names, field->name()).empty() &&
          isBeyondNanoseconds(file, number, poll))
        field = field->WithMetadata(
            arrow::key_value_metadata({kBeyondNanoseconds}, {""}));
    return arrow::schema(fields);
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
