// Notices where plain files are only some of a table that has its own records.

#ifndef SEGFOLD_TABLES_PATHCHECKS_H
#define SEGFOLD_TABLES_PATHCHECKS_H

#include "Formats/Storage/Volume.h"
#include "segfold/RunOptions.h"
#include "llvm/ADT/ArrayRef.h"

#include <filesystem>

namespace segfold {

/// Logs each Delta, Iceberg or Hudi table that has one of `files`. Its log is
/// not read, so files that it has removed count too.
void reportTableFormats(llvm::ArrayRef<Location> files,
                        const RunOptions &options);

/// Looks for the files of stores among `parts`. Throws `Overlap` if a row would
/// count twice. Logs the pending segments that are missing beside a partition,
/// or in the `searched` stores, where a glob looked for one.
void checkStoreFiles(llvm::ArrayRef<Location> parts,
                     llvm::ArrayRef<std::filesystem::path> searched,
                     const RunOptions &options);

} // namespace segfold

#endif // SEGFOLD_TABLES_PATHCHECKS_H
