// A source over Arrow batches in memory.

#ifndef SEGFOLD_TABLES_MEMORYSOURCE_H
#define SEGFOLD_TABLES_MEMORYSOURCE_H

#include "Formats/Source.h"
#include "Tables/KeptColumns.h"

namespace segfold {

class MemorySource : public Source {
public:
  /// Drains the stream, and borrows its buffers.
  MemorySource(arrow::RecordBatchReader &stream, SourceIdentity identity,
               bool keepsColumns);

  std::shared_ptr<arrow::Schema> getSchema(const SchemaRequest &) override {
    return schema;
  }
  std::unique_ptr<Reader> open(const ScanRequest &scan,
                               arrow::MemoryPool *pool) override;

  std::shared_ptr<arrow::Table> getTable() const;
  uint64_t getRows() const { return rows; }
  /// Null unless the source keeps columns.
  KeptColumns *getKept() const { return kept.get(); }

private:
  friend class MemoryReader;
  struct Slice {
    std::shared_ptr<arrow::RecordBatch> batch;
    int64_t first, rows;
  };

  std::shared_ptr<arrow::Schema> schema;
  std::vector<Slice> pieces;
  uint64_t rows = 0;
  std::unique_ptr<KeptColumns> kept;
};

} // namespace segfold

#endif // SEGFOLD_TABLES_MEMORYSOURCE_H
