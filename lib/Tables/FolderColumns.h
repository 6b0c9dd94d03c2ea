// Gives a table's files the columns that their folders name, as `key=value`.

#ifndef SEGFOLD_TABLES_FOLDERCOLUMNS_H
#define SEGFOLD_TABLES_FOLDERCOLUMNS_H

#include "Formats/Source.h"

#include <filesystem>
#include <map>

namespace segfold {

/// Returns the values by their keys, as the names spell them.
std::map<std::string, std::string>
readFolderNames(const std::filesystem::path &folder);

/// Returns the keys that all of the folders have, in order.
std::vector<std::string>
findSharedKeys(llvm::ArrayRef<std::filesystem::path> folders);

/// Returns the values that a store's folders give to any of these columns.
std::string describeFolderValues(Source &partOfStore,
                                 llvm::ArrayRef<std::string> columns);

/// If it is set, no other key becomes a column.
using FolderKeys = std::optional<std::vector<std::string>>;

/// `folders` has the folder of each source, as the user named it. A key becomes
/// a column if all of them have it, except in a source with its own such
/// column.
void addFolderColumns(llvm::MutableArrayRef<SourcePtr> sources,
                      llvm::ArrayRef<std::filesystem::path> folders,
                      const FolderKeys &allowed);

} // namespace segfold

#endif // SEGFOLD_TABLES_FOLDERCOLUMNS_H
