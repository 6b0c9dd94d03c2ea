// Splits the text below a CSV header into rows, a block at a time.

#ifndef SEGFOLD_RUNTIME_CSVROWS_H
#define SEGFOLD_RUNTIME_CSVROWS_H

#include "Runtime/CsvHeader.h"

#include <arrow/csv/parser.h>

namespace segfold {

/// Arrow's readers parse on their thread pools, which do not survive a fork.
/// This drives Arrow's parser on the caller's thread instead.
class CsvRows {
public:
  CsvRows(std::unique_ptr<CsvText> text, const CsvOptions &options,
          llvm::ArrayRef<std::string> wanted, arrow::MemoryPool *pool);

  const CsvHeader &getHeader() const { return header; }

  /// Moves to the next block. Returns false after the last.
  bool next();
  int64_t countRows() const { return llvm::count(isData, true); }

  /// Calls `visit(field, row)` for each row of the block. `row` is only good
  /// for `locate`.
  template <typename Visit>
  void visitColumn(int column, Visit visit) const {
    visitAll(column, [&](llvm::StringRef field, bool isQuoted, size_t row) {
      if (isData[row])
        visit(header.isPadded && !isQuoted ? trimField(field) : field, row);
    });
  }

  /// Shortens a field for a message.
  static std::string abridge(llvm::StringRef field);
  /// Returns the file, line and column of a field, for a message.
  std::string locate(size_t row, int column) const;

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
  void checkQuotes() const;
  void findData();
  void checkTotal();

  std::unique_ptr<CsvText> text;
  CsvHeader header;
  std::string totalRow;
  arrow::MemoryPool *pool;
  std::unique_ptr<arrow::csv::BlockParser> block;
  uint32_t blockBytes = 0;
  /// For each row of the block: that it is neither empty nor the header again.
  llvm::SmallVector<bool, 0> isData;
};

} // namespace segfold

#endif // SEGFOLD_RUNTIME_CSVROWS_H
