// Tells what a file is, from its name and its first bytes.

#ifndef SEGFOLD_FORMATS_FILEFORMAT_H
#define SEGFOLD_FORMATS_FILEFORMAT_H

#include "Formats/Source.h"
#include "Formats/Storage/Volume.h"
#include "segfold/CsvOptions.h"

namespace segfold {

/// How surely a file in a folder holds the table's rows. A folder stands for
/// the files of the highest rank that it has.
enum class FolderRank {
  None,
  /// Logs often lie beside the files that were made from them.
  JsonLines,
  Data,
};

FolderRank rankInFolder(const Location &file);

/// Whether a compressed file has the name of an uncompressed one beside it.
bool hasUncompressedTwin(const Location &file);

SourcePtr makeFileSource(const Location &file, const CsvOptions &csv);

/// These say that `rankInFolder` or `makeFileSource` will soon be called.
void expectToRank(const Location &file);
void expectToMakeSource(const Location &file);

} // namespace segfold

#endif // SEGFOLD_FORMATS_FILEFORMAT_H
