// Splits a block of CSV text into rows.

#ifndef SEGFOLD_FORMATS_CSV_CSVROWS_H
#define SEGFOLD_FORMATS_CSV_CSVROWS_H

#include "Formats/Csv/CsvHeader.h"
#include "Formats/Text/TextFile.h"

#include <arrow/csv/parser.h>

namespace segfold {

/// How the text below a header is read.
struct CsvLayout {
  const CsvOptions &options;
  CsvHeader header;
  /// For each column: whether the caller may read it.
  std::vector<bool> isWanted;
};

/// Arrow's readers parse on their thread pools, which do not survive a fork.
/// This drives Arrow's parser on the caller's thread instead.
class CsvRows : public TextRows {
public:
  CsvRows(const TextBlock &source, const CsvLayout &layout,
          arrow::MemoryPool *pool)
      : source(source), options(layout.options), header(layout.header),
        isWanted(layout.isWanted), pool(pool), text(source.text) {}

  bool next() override;
  int64_t countRows() const override { return dataRows; }
  std::vector<TextColumn>
  getColumns(llvm::ArrayRef<std::string> names) override;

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

  TextColumn getColumn(int column) const;
  /// Parses up to so many rows of the text, and sets the bytes that they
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

  const TextBlock &source;
  const CsvOptions &options;
  const CsvHeader &header;
  const std::vector<bool> &isWanted;
  arrow::MemoryPool *pool;
  /// From the current rows on.
  llvm::StringRef text;
  std::unique_ptr<arrow::csv::BlockParser> block;
  uint32_t blockBytes = 0;
  /// For each row of the block: that it is neither empty nor the header again.
  llvm::SmallVector<bool, 0> isData;
  int64_t dataRows = 0;
};

/// Returns the characters of rows that have no data.
std::string getFiller(char delimiter);

} // namespace segfold

#endif // SEGFOLD_FORMATS_CSV_CSVROWS_H
