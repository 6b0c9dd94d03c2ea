// Reads Parquet files, with a piece for each row group.

#include "Columns/Types.h"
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
                const ScanRequest &scan, arrow::MemoryPool *pool)
      : file(std::move(file)), name(name), scan(scan), pool(pool) {
    // A missing column is an error even in a file with no rows.
    ColumnLoader loader = makeLoader();
    for (const std::vector<ScanRequest::Bound> &bounds : scan.predicate)
      for (auto [column, values] : bounds)
        // The statistics are of the stored values, before any conversion.
        if (int field = loader.getField(column);
            getColumnType(*this->file.getSchema()->field(field)->type()) ==
            scan.columns[column].type)
          boundedFields[column] = field;
  }

  size_t countPieces() const override {
    return file.getMetadata().num_row_groups();
  }

  Piece describe(size_t number) const override {
    auto rowGroup = static_cast<int>(number);
    Piece piece{file.countRows(rowGroup)};
    for (auto [column, field] : boundedFields)
      if (std::optional<Range> range = file.getRange(rowGroup, field))
        piece.ranges[column] = *range;
    return piece;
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
    return {*file.getSchema(), scan.columns, name, pool};
  }

  ParquetFile file;
  std::string name;
  const ScanRequest &scan;
  /// By the places of the requests.
  std::map<size_t, int> boundedFields;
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

  std::unique_ptr<Reader> open(const ScanRequest &scan,
                               arrow::MemoryPool *pool) override {
    return openParquet({openFile(pool), identity.name, pool}, identity.name,
                       scan, pool);
  }
};
} // namespace

std::unique_ptr<Reader> segfold::openParquet(ParquetFile file,
                                             const std::string &name,
                                             const ScanRequest &scan,
                                             arrow::MemoryPool *pool) {
  return std::make_unique<ParquetReader>(std::move(file), name, scan, pool);
}

SourcePtr segfold::makeParquetSource(const std::filesystem::path &path) {
  return std::make_shared<ParquetSource>(path);
}
