// Reads a store as a table.

#ifndef SEGFOLD_TABLES_STORESOURCE_H
#define SEGFOLD_TABLES_STORESOURCE_H

#include "Formats/Source.h"
#include "Store/Directory.h"

namespace segfold {

/// A store at one moment, which its sources share.
struct OpenStore {
  /// Without contents it reads them. A compaction then takes none away while
  /// this lives.
  explicit OpenStore(const Directory &store,
                     std::optional<Contents> given = std::nullopt);

  const RunOptions options;
  const Directory directory;
  const Contents contents;
  const std::shared_ptr<arrow::Schema> schema;
};

/// Returns the partition, and then the pending segments.
std::vector<SourcePtr>
listStoreSources(const std::shared_ptr<const OpenStore> &store);

} // namespace segfold

#endif // SEGFOLD_TABLES_STORESOURCE_H
