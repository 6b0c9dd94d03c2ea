// Reads a store as a table.

#include "Tables/StoreSource.h"

#include "Formats/FileSource.h"
#include "Store/Directory.h"

using namespace segfold;

using SourceKind = SourceIdentity::Kind;

namespace {
struct OpenStore {
  OpenStore(const std::filesystem::path &root, RunOptions given)
      : options(std::move(given)),
        directory(FileSystem::getReal(), root, options),
        contents(directory.read()), schema(contents.schema.getLogical()) {}

  RunOptions options;
  Directory directory;
  Contents contents;
  std::shared_ptr<arrow::Schema> schema;
};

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

  std::unique_ptr<Reader> open(const ScanRequest &scan,
                               arrow::MemoryPool *pool) override {
    const Contents &contents = store->contents;
    if (segment)
      return openParquet(
          store->directory.openSegment(*segment, contents.schema).parquet,
          identity.name, scan, pool);
    if (contents.partition)
      return openParquet(contents.partition->parquet, identity.name, scan,
                         pool);
    // A missing column is an error even where there are no rows.
    ColumnLoader unused(*store->schema, scan.columns, identity.name, pool);
    return std::make_unique<EmptyReader>();
  }

private:
  std::shared_ptr<const OpenStore> store;
  const SegmentName *segment;
};
} // namespace

std::vector<SourcePtr>
segfold::findStoreSources(const std::filesystem::path &root,
                          const RunOptions &options) {
  auto store = std::make_shared<const OpenStore>(root, options);
  SourceIdentity partition{SourceKind::Partition, "", "",
                           "the store '" + root.string() + "'"};
  if (const auto &file = store->contents.partition) {
    partition.id = file->footer.id;
    for (const Footer::Member &member : file->footer.segments)
      partition.segments.emplace_back(member.id, member.rows);
  }
  std::vector<SourcePtr> sources = {
      std::make_shared<StoreSource>(partition, store, nullptr)};
  for (const SegmentName &segment : store->contents.pending)
    sources.push_back(std::make_shared<StoreSource>(
        SourceIdentity{SourceKind::Segment, segment.id, "",
                       "'" + segment.path.string() + "'"},
        store, &segment));
  return sources;
}
