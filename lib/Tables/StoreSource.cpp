// Reads a store as a table.

#include "Tables/StoreSource.h"

#include "Formats/FileSource.h"
#include "Support/Names.h"
#include "Tables/ConstantColumns.h"

#include <arrow/type.h>

using namespace segfold;

using SourceKind = SourceIdentity::Kind;

namespace {
class EmptyReader : public Reader {
  size_t countPieces() const override { return 0; }
  void read(size_t, llvm::function_ref<void(Batch)>) override {}
};

/// A segment, or else the partition, which may be yet to be written.
class StoreSource : public Source {
public:
  StoreSource(SourceIdentity identity, std::shared_ptr<const OpenStore> store,
              const SegmentName *segment)
      : Source(std::move(identity)), store(std::move(store)), segment(segment) {
  }

  std::shared_ptr<arrow::Schema> getSchema(const SchemaRequest &) override {
    return store->schema;
  }
  std::shared_ptr<const OpenStore> getStore() const override { return store; }
  std::unique_ptr<Reader> open(const ScanRequest &scan,
                               arrow::MemoryPool *pool) override;

private:
  std::shared_ptr<const OpenStore> store;
  const SegmentName *segment;
};
} // namespace

std::unique_ptr<Reader> StoreSource::open(const ScanRequest &scan,
                                          arrow::MemoryPool *pool) {
  const Contents &contents = store->contents;
  if (!segment && !contents.partition) {
    // A missing column is an error even where there are no rows.
    ColumnLoader unused(*store->schema, scan.columns, identity.name, pool);
    return std::make_unique<EmptyReader>();
  }
  ParquetFile file =
      segment ? store->directory.openSegment(*segment, contents.schema).parquet
              : contents.partition->parquet;
  size_t width = file.getSchema()->num_fields();
  auto wasAddedLater = [&](const std::string &name) {
    return width < contents.schema.names.size() &&
           llvm::any_of(
               findName(contents.schema.names, name),
               [&](size_t column) { return column >= width; });
  };
  auto open = [&](const ScanRequest &rest) {
    return openParquet(std::move(file), identity.name, rest, pool);
  };
  return openWithNulls(open, scan, wasAddedLater, pool);
}

OpenStore::OpenStore(const Directory &store, std::optional<Contents> given)
    : options(store.options), directory(store.fs, store.root, options),
      contents(given ? std::move(*given) : directory.read()),
      schema(contents.schema.getLogical()) {}

std::vector<SourcePtr>
segfold::listStoreSources(const std::shared_ptr<const OpenStore> &store) {
  std::string root = store->directory.root;
  SourceIdentity partition{
      .kind = SourceKind::Partition, .name = {}, .store = root};
  partition.name = partition.describeStore();
  if (const auto &file = store->contents.partition) {
    partition.id = file->footer.id;
    partition.segments = file->listSegments();
  }
  std::vector<SourcePtr> sources = {
      std::make_shared<StoreSource>(std::move(partition), store, nullptr)};
  for (const SegmentName &segment : store->contents.pending)
    sources.push_back(std::make_shared<StoreSource>(
        SourceIdentity{.kind = SourceKind::Segment,
                       .id = segment.id,
                       .name = "'" + segment.path.string() + "'",
                       .segments = {segment.span},
                       .store = root},
        store, &segment));
  return sources;
}
