// What sources that are text files have in common.

#ifndef SEGFOLD_FORMATS_TEXT_TEXTSOURCE_H
#define SEGFOLD_FORMATS_TEXT_TEXTSOURCE_H

#include "Formats/FileSource.h"
#include "Formats/Text/TextColumn.h"
#include "Formats/Text/TextWindow.h"

namespace segfold {

/// A file is one piece, since only reading it from the top tells where its rows
/// begin. Its types are inferred from the whole file, where none are given.
class TextSource : public FileSource {
public:
  /// `format` describes the options that change the rows, apart from the types.
  TextSource(const std::filesystem::path &path,
             arrow::Compression::type compression, const CsvOptions &options,
             const std::string &format);

  bool infersTypes() const override { return true; }
  std::vector<std::string> getDeclaredColumns() const override;

  const CsvOptions options;

protected:
  std::shared_ptr<arrow::io::InputStream>
  openStream(arrow::MemoryPool *pool) const {
    return decompress(openFile(pool), compression, pool);
  }

private:
  arrow::Compression::type compression;
};

/// Converts fields to the type that the options give them, or else to the one
/// that is requested.
std::shared_ptr<arrow::Array>
convertRequested(const TextColumn &column, const ColumnRequest &request,
                 const std::optional<ColumnType> &declared,
                 const CsvOptions &options, arrow::MemoryPool *pool);

/// Returns a schema that serves only to find columns by name.
arrow::Schema makeUntypedSchema(llvm::ArrayRef<std::string> names);

} // namespace segfold

#endif // SEGFOLD_FORMATS_TEXT_TEXTSOURCE_H
