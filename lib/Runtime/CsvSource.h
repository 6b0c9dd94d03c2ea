// Sources that are CSV files.

#ifndef SEGFOLD_RUNTIME_CSVSOURCE_H
#define SEGFOLD_RUNTIME_CSVSOURCE_H

#include "Runtime/FileSource.h"
#include "segfold/CsvOptions.h"

namespace segfold {

class CsvRows;

/// A file is one piece, since only reading it from the top tells where its rows
/// begin.
class CsvSource : public FileSource {
public:
  CsvSource(const std::filesystem::path &path, const CsvOptions &options);

  /// Infers the types of `names` from the whole file. Other columns are text.
  std::shared_ptr<arrow::Schema>
  getSchema(llvm::ArrayRef<std::string> names) override;
  /// The same, with a call of `poll` for each block.
  std::shared_ptr<arrow::Schema> infer(llvm::ArrayRef<std::string> names,
                                       llvm::function_ref<void()> poll) const;
  /// Reads only the header that yields `names`.
  std::vector<std::string> getColumns(llvm::ArrayRef<std::string> names) const;

  std::unique_ptr<Reader> open(llvm::ArrayRef<ColumnRequest> requests,
                               arrow::MemoryPool *pool) override;

  CsvRows openRows(llvm::ArrayRef<std::string> names,
                   arrow::MemoryPool *pool) const;

  const CsvOptions options;

private:
  bool isGzipped;
};

/// Throws `InvalidArgument` if an option is not one of its choices.
void checkCsvOptions(const CsvOptions &options);

/// Throws `NotFound` if the options give a type to a column that no CSV file
/// has. Tables may share options, so `sources` are those of a whole call.
void checkCsvColumns(llvm::ArrayRef<SourcePtr> sources);

} // namespace segfold

#endif // SEGFOLD_RUNTIME_CSVSOURCE_H
