// Reads CSV files as sources.

#include "Formats/Csv/CsvSource.h"

#include "Columns/ArrowErrors.h"
#include "Formats/Csv/CsvQuotes.h"
#include "Formats/Csv/CsvRows.h"
#include "Formats/Text/TextTypes.h"
#include "Support/Advice.h"
#include "Support/Fail.h"
#include "Support/Names.h"
#include "llvm/ADT/StringExtras.h"

#include <arrow/api.h>
#include <arrow/csv/chunker.h>
#include <arrow/util/delimiting.h>

using namespace segfold;

using llvm::ArrayRef;

namespace {
class CsvFile : public TextFile {
public:
  /// The options outlive this object. Messages call the file `name`.
  CsvFile(std::shared_ptr<arrow::io::InputStream> input, std::string name,
          const CsvOptions &options, ArrayRef<std::string> wanted,
          arrow::MemoryPool *pool);

  std::vector<std::string> getHeader() const override {
    return layout.header.names;
  }
  const CsvHeader &getWholeHeader() const { return layout.header; }
  void jump(std::shared_ptr<arrow::io::InputStream> rest,
            uint64_t line) override {
    text.jump(std::move(rest), line, protectLiteralEscapes(layout.options));
  }
  std::optional<TextBlock> cut() override;
  std::unique_ptr<TextRows> split(const TextBlock &block,
                                  TextNotes &) const override {
    return std::make_unique<CsvRows>(block, layout, pool);
  }

private:
  size_t findWholeRows() const;
  bool isAllFillerAfter(size_t end);

  TextWindow text;
  CsvLayout layout;
  arrow::MemoryPool *pool;
};

class CsvSource : public TextSource {
public:
  using TextSource::TextSource;

  std::vector<std::string> getColumns(ArrayRef<std::string> names,
                                      Poll) override {
    return openText(names, arrow::default_memory_pool())->getHeader();
  }

private:
  std::unique_ptr<TextFile> openText(ArrayRef<std::string> names,
                                     arrow::MemoryPool *pool) const override {
    return std::make_unique<CsvFile>(openStream(pool), identity.name, options,
                                     names, pool);
  }
  bool keepsRows(uint64_t bytes, ArrayRef<std::string> names) const override;
};
} // namespace

static TextWindow::Options getWindowOptions(const CsvOptions &options) {
  return {.encoding = options.encoding,
          .encodingAdvice = llvm::formatv(
              "CSV text in {0}; name the file's encoding with {1}, such "
              "as cp1252 or utf-16, or if it is a spreadsheet or an archive, "
              "save it as CSV",
              options.encoding.empty() ? "UTF-8" : options.encoding,
              advise("--encoding", "csv={'encoding': NAME}")),
          .rewrite = protectLiteralEscapes(options)};
}

CsvFile::CsvFile(std::shared_ptr<arrow::io::InputStream> input,
                 std::string name, const CsvOptions &options,
                 ArrayRef<std::string> wanted, arrow::MemoryPool *pool)
    : text(std::move(input), std::move(name), getWindowOptions(options)),
      layout{options, takeHeader(text, options, wanted)}, pool(pool) {
  layout.isWanted.resize(layout.header.names.size());
  for (const std::string &column : wanted)
    for (size_t index : findName(layout.header.names, column))
      layout.isWanted[index] = true;
}

/// The window ends with a line break, but that may stand inside quotes.
size_t CsvFile::findWholeRows() const {
  if (!text.get().contains('"'))
    return text.get().size();
  std::shared_ptr<arrow::Buffer> whole, rest;
  check(arrow::csv::MakeChunker(
            getCsvSyntax(layout.header.delimiter, layout.options))
            ->Process(
                std::make_shared<arrow::Buffer>(std::string_view(text.get())),
                &whole, &rest));
  return whole->size();
}

/// It matters only to a row of totals, so it reads on only if there may be one.
bool CsvFile::isAllFillerAfter(size_t end) {
  std::string filler = getFiller(layout.header.delimiter);
  auto seesData = [&] {
    return text.peek().find_first_not_of(filler, end) != llvm::StringRef::npos;
  };
  if (seesData() || !text.get().take_front(end).contains_insensitive("total"))
    return false;
  while (!seesData() && text.extend()) {
  }
  return !seesData();
}

std::optional<TextBlock> CsvFile::cut() {
  size_t end = findWholeRows();
  while (!end && text.extend())
    end = findWholeRows();
  // The parser reports a quote that is left open.
  if (!end)
    end = text.get().size();
  if (!end || layout.header.names.empty())
    return std::nullopt;
  bool isLast = isAllFillerAfter(end);
  TextBlock block = text.take(end);
  block.isLast = isLast;
  return block;
}

bool CsvSource::keepsRows(uint64_t bytes, ArrayRef<std::string> names) const {
  arrow::MemoryPool *pool = arrow::default_memory_pool();
  auto readHeader = [&](uint64_t end) {
    return CsvFile(openStream(pool, 0, end), identity.name, options, names,
                   pool)
        .getWholeHeader();
  };
  // More rows may show that the header is another line.
  CsvHeader header = readHeader(bytes);
  if (header != readHeader(countBytes()))
    return false;
  if (options.totalRow != "skip")
    return true;
  // A row of totals is one only while it is the last.
  constexpr uint64_t kLookedAt = 1 << 16;
  uint64_t count = std::min(bytes, kLookedAt);
  BufferPtr last = readBytes(*openFile(pool), bytes - count, count);
  llvm::StringRef text = std::string_view(*last);
  return !text.rtrim(getFiller(header.delimiter)).empty() &&
         !text.contains_insensitive("total");
}

SourcePtr segfold::makeCsvSource(const Location &file,
                                 arrow::Compression::type compression,
                                 const CsvOptions &options) {
  // States hold this text, so an option that is not given adds nothing to it.
  std::string format = llvm::formatv(
      "csv {0} {1} {2} '{3}' '{4}' '{5}'", static_cast<int>(options.delimiter),
      options.decimalComma, options.thousands, options.dateOrder,
      options.totalRow, options.encoding);
  if (options.header == false)
    format += " no header";
  if (options.escape && options.escape != '"')
    format += " escape " + std::to_string(options.escape);
  return std::make_shared<CsvSource>(file, compression, options, format);
}

void segfold::checkCsvOptions(const CsvOptions &options) {
  for (const auto &entry : options.types)
    parseCsvType(entry.second);
  if (!llvm::is_contained({"", "dmy", "mdy"}, options.dateOrder))
    fail(ErrorCode::InvalidArgument,
         "expected the date order dmy or mdy, got '{0}'", options.dateOrder);
  if (!llvm::is_contained({"", "skip", "keep"}, options.totalRow))
    fail(ErrorCode::InvalidArgument,
         "expected skip or keep for a row of totals, got '{0}'",
         options.totalRow);
  if (llvm::is_contained({'"', '\r', '\n'}, options.delimiter) ||
      static_cast<unsigned char>(options.delimiter) > 127)
    fail(ErrorCode::InvalidArgument,
         "expected a delimiter in ASCII, other than a quote or a line break");
  if (options.escape &&
      (!llvm::isPunct(options.escape) ||
       llvm::StringRef(getDelimiters(options)).contains(options.escape)))
    fail(ErrorCode::InvalidArgument,
         "expected an escape such as a backslash, which is no letter, digit, "
         "space or separator");
}
