// A result that may be larger than memory.

#ifndef SEGFOLD_COLUMNS_HELDTABLE_H
#define SEGFOLD_COLUMNS_HELDTABLE_H

#include "Columns/HeldChunk.h"

namespace segfold {

/// Copies share the rows. It may outlive its workspace.
class HeldTable {
public:
  /// `plain` has the chunks' types.
  HeldTable(std::shared_ptr<arrow::Schema> plain, HeldChunks chunks);

  /// Text and bytes have 32-bit offsets if each chunk's fit, since most tools
  /// expect that layout.
  const std::shared_ptr<arrow::Schema> &getSchema() const { return schema; }
  /// Gives the rows in order, with that schema.
  void forEachBatch(
      llvm::function_ref<void(const arrow::RecordBatch &)> consume) const;
  /// Returns them all in memory. Each column has at least one chunk.
  std::shared_ptr<arrow::Table> load(Workspace &workspace) const;
  /// Likewise, with just one, which hosts in C++ may count on. If some rows
  /// were spilled that copy would not fit, and it is as `load`.
  std::shared_ptr<arrow::Table> loadWhole(Workspace &workspace) &&;

  std::shared_ptr<arrow::Schema> plain;
  HeldChunks chunks;

private:
  std::shared_ptr<arrow::RecordBatch> read(size_t chunk,
                                           arrow::MemoryPool *pool) const;

  std::shared_ptr<arrow::Schema> schema;
};

} // namespace segfold

#endif // SEGFOLD_COLUMNS_HELDTABLE_H
