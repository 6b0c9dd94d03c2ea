// Reads Parquet files as sources.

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
class ParquetSource : public FileSource {
public:
  using FileSource::FileSource;

  std::shared_ptr<arrow::Schema>
  getSchema(const SchemaRequest &request) override {
    arrow::MemoryPool *pool = arrow::default_memory_pool();
    ParquetFile file(openFile(pool), identity.name, pool);
    arrow::FieldVector fields = file.getSchema()->fields();
    for (auto [index, field] : llvm::enumerate(fields))
      if (auto number = static_cast<int>(index);
          file.isInt96(number) &&
          !findName(request.names, field->name()).empty() &&
          isBeyondNanoseconds(file, number, request.poll))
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

SourcePtr segfold::makeParquetSource(const Location &file) {
  return std::make_shared<ParquetSource>(file);
}
