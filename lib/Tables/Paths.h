// Finds the sources that paths stand for.

#ifndef SEGFOLD_TABLES_PATHS_H
#define SEGFOLD_TABLES_PATHS_H

#include "Formats/Source.h"
#include "Formats/Storage/Volume.h"
#include "Tables/FolderColumns.h"
#include "segfold/RunOptions.h"
#include "segfold/Table.h"

#include <filesystem>

namespace segfold {

/// Returns the files and stores that paths or URIs stand for, in the order of
/// their rows: the list as given, and each folder or glob in bytewise order.
/// Logs what it leaves out.
std::vector<Location> findParts(llvm::ArrayRef<std::filesystem::path> paths,
                                const RunOptions &options = {});

/// Returns the sources of those.
std::vector<SourcePtr> findSources(llvm::ArrayRef<std::filesystem::path> paths,
                                   const TableOptions &table,
                                   const FolderKeys &keys,
                                   const RunOptions &options);

} // namespace segfold

#endif // SEGFOLD_TABLES_PATHS_H
