// A source over a subplan's result.

#include "Tables/HeldSource.h"

#include "Columns/ArrowErrors.h"

#include <arrow/api.h>

using namespace segfold;

namespace {
class HeldReader : public Reader {
public:
  HeldReader(const HeldTable &table, const ScanRequest &scan,
             const std::string &name, arrow::MemoryPool *pool)
      : table(table), loader(*table.plain, scan.columns, name, pool),
        pool(pool) {}

  size_t countPieces() const override { return table.chunks.size(); }
  Piece describe(size_t piece) const override {
    return {table.chunks[piece].getRows()};
  }

  void read(size_t piece, llvm::function_ref<void(Batch)> consume) override {
    Chunk chunk = table.chunks[piece].read(pool);
    auto all = arrow::RecordBatch::Make(table.plain, chunk.rows, chunk.columns);
    loader.load(*check(all->SelectColumns(loader.getFields().vec())), consume);
  }

private:
  const HeldTable &table;
  ColumnLoader loader;
  arrow::MemoryPool *pool;
};

class HeldSource : public Source {
public:
  explicit HeldSource(HeldTable table)
      : Source({SourceIdentity::Kind::Memory, "", "", "a subplan's result"}),
        table(std::move(table)) {}

  std::shared_ptr<arrow::Schema> getSchema(const SchemaRequest &) override {
    return table.plain;
  }
  std::unique_ptr<Reader> open(const ScanRequest &scan,
                               arrow::MemoryPool *pool) override {
    return std::make_unique<HeldReader>(table, scan, identity.name, pool);
  }

private:
  HeldTable table;
};
} // namespace

Snapshot segfold::viewResult(HeldTable result) {
  uint64_t rows = countRows(result.chunks);
  return {.sources = {std::make_shared<HeldSource>(std::move(result))},
          .rows = rows};
}
