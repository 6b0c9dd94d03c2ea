// Reads a store as a table.

#ifndef SEGFOLD_TABLES_STORESOURCE_H
#define SEGFOLD_TABLES_STORESOURCE_H

#include "Formats/Source.h"
#include "segfold/RunOptions.h"

#include <filesystem>

namespace segfold {

/// Returns the partition, and then the pending segments. While they live, a
/// compaction takes nothing from them.
std::vector<SourcePtr> findStoreSources(const std::filesystem::path &root,
                                        const RunOptions &options);

} // namespace segfold

#endif // SEGFOLD_TABLES_STORESOURCE_H
