// Splits the text below a CSV header into rows, a block at a time.

#ifndef SEGFOLD_FORMATS_CSV_CSVROWS_H
#define SEGFOLD_FORMATS_CSV_CSVROWS_H

#include "Formats/Csv/CsvHeader.h"
#include "Formats/Text/TextColumn.h"

#include <arrow/csv/parser.h>

namespace segfold {

/// Arrow's readers parse on their thread pools, which do not survive a fork.
/// This drives Arrow's parser on the caller's thread instead.
class CsvRows {
public:
  /// The options outlive this object. Messages call the file `name`.
  CsvRows(std::shared_ptr<arrow::io::InputStream> input, std::string name,
          const CsvOptions &options, llvm::ArrayRef<std::string> wanted,
          arrow::MemoryPool *pool);

  const CsvHeader &getHeader() const { return header; }

  /// Moves to the next block. Returns false after the last.
  bool next();
  int64_t countRows() const { return llvm::count(isData, true); }

  TextColumn getColumn(int column) const;

private:
  template <typename Visit>
  void visitAll(int column, Visit visit) const {
    size_t row = 0;
    // The visitor's status is the only one that can come back.
    std::ignore = block->VisitColumn(
        column, [&](const uint8_t *data, uint32_t size, bool isQuoted) {
          visit(llvm::StringRef(reinterpret_cast<const char *>(data), size),
                isQuoted, row++);
          return arrow::Status::OK();
        });
  }

  /// Parses up to so many rows of the window, and sets the bytes that they
  /// take.
  std::unique_ptr<arrow::csv::BlockParser> parse(size_t rows,
                                                 uint32_t &bytes) const;
  /// Returns the file and line of a field, for a message. `row` counts also
  /// those that are not data.
  std::string locate(size_t row, int column) const;
  std::string suggestEscape(size_t end) const;
  void checkQuotes() const;
  void findData();
  void checkTotal();

  const CsvOptions &options;
  TextWindow text;
  CsvHeader header;
  /// For each column: whether the caller may read it.
  std::vector<bool> isWanted;
  arrow::MemoryPool *pool;
  std::unique_ptr<arrow::csv::BlockParser> block;
  uint32_t blockBytes = 0;
  /// For each row of the block: that it is neither empty nor the header again.
  llvm::SmallVector<bool, 0> isData;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_CSV_CSVROWS_H
