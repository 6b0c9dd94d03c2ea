// Tells what a file is, from its name and its first bytes.

#ifndef SEGFOLD_FORMATS_FILEFORMAT_H
#define SEGFOLD_FORMATS_FILEFORMAT_H

#include "Formats/Source.h"
#include "segfold/CsvOptions.h"

#include <filesystem>

namespace segfold {

/// How surely a file in a folder holds the table's rows. A folder stands for
/// the files of the highest rank that it has.
enum class FolderRank {
  None,
  /// Logs often lie beside the files that were made from them.
  JsonLines,
  Data,
};

FolderRank rankInFolder(const std::filesystem::path &file);

/// Whether a compressed file has the name of an uncompressed one beside it.
bool hasUncompressedTwin(const std::filesystem::path &file);

SourcePtr makeFileSource(const std::filesystem::path &file,
                         const CsvOptions &csv);

} // namespace segfold

#endif // SEGFOLD_FORMATS_FILEFORMAT_H
