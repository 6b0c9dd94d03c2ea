// Reads CSV files as sources.

#include "Formats/Csv/CsvSource.h"

#include "Columns/Types.h"
#include "Formats/Csv/CsvRows.h"
#include "Formats/Text/TextTypes.h"
#include "Support/Fail.h"
#include "Support/Names.h"
#include "llvm/ADT/StringExtras.h"

#include <arrow/api.h>

using namespace segfold;

using llvm::ArrayRef;

namespace {
class CsvSource : public TextSource {
public:
  using TextSource::TextSource;

  std::vector<std::string> getColumns(ArrayRef<std::string> names,
                                      Poll) override {
    return openRows(names, arrow::default_memory_pool()).getHeader().names;
  }
  std::shared_ptr<arrow::Schema> getSchema(ArrayRef<std::string> names,
                                           Poll poll) override;
  std::unique_ptr<Reader> open(const ScanRequest &scan,
                               arrow::MemoryPool *pool) override;

  CsvRows openRows(ArrayRef<std::string> names, arrow::MemoryPool *pool) const {
    return {openStream(pool), identity.name, options, names, pool};
  }
};

class CsvReader : public Reader {
public:
  CsvReader(const CsvSource &source, ArrayRef<ColumnRequest> requests,
            arrow::MemoryPool *pool)
      : source(source), requests(requests), pool(pool) {
    for (const ColumnRequest &request : requests)
      names.push_back(request.name);
    // A missing column is an error even if no row is read.
    makeLoader(source.openRows(names, pool));
  }

  size_t countPieces() const override { return 1; }

  uint64_t countRows(size_t) override {
    CsvRows rows = source.openRows(names, pool);
    uint64_t count = 0;
    while (rows.next())
      count += rows.countRows();
    return count;
  }

  void read(size_t, llvm::function_ref<void(Batch)> consume) override {
    CsvRows rows = source.openRows(names, pool);
    ColumnLoader loader = makeLoader(rows);
    auto declared = getDeclaredTypes(rows.getHeader().names, source.options);
    while (rows.next()) {
      Batch batch{rows.countRows()};
      if (!batch.rows)
        continue;
      for (auto [index, request] : llvm::enumerate(requests)) {
        int column = loader.getField(index);
        batch.columns.push_back(loader.load(
            index, convertRequested(rows.getColumn(column), request,
                                    declared[column], source.options, pool)));
      }
      consume(std::move(batch));
    }
  }

private:
  ColumnLoader makeLoader(const CsvRows &rows) const {
    return {makeUntypedSchema(rows.getHeader().names), requests,
            source.identity.name, pool};
  }

  const CsvSource &source;
  ArrayRef<ColumnRequest> requests;
  std::vector<std::string> names;
  arrow::MemoryPool *pool;
};
} // namespace

std::shared_ptr<arrow::Schema> CsvSource::getSchema(ArrayRef<std::string> names,
                                                    Poll poll) {
  CsvRows rows = openRows(names, arrow::default_memory_pool());
  const std::vector<std::string> &columns = rows.getHeader().names;
  auto declared = getDeclaredTypes(columns, options);
  std::map<int, TypeInference> inferences;
  for (auto [column, name] : llvm::enumerate(columns))
    if (!declared[column] && !findName(names, name).empty())
      inferences.try_emplace(static_cast<int>(column));
  auto isOpen = [](const auto &entry) { return !entry.second.isSettled(); };
  while (llvm::any_of(inferences, isOpen) && rows.next()) {
    if (poll)
      poll();
    for (auto &[column, inference] :
         llvm::make_filter_range(inferences, isOpen))
      inference.add(rows.getColumn(column), options);
  }

  arrow::FieldVector fields;
  for (auto [name, type] : llvm::zip_equal(columns, declared))
    fields.push_back(
        arrow::field(name, type ? getArrowType(*type) : arrow::utf8()));
  for (const auto &[column, inference] : inferences)
    fields[column] = inference.getField(columns[column]);
  return arrow::schema(fields);
}

std::unique_ptr<Reader> CsvSource::open(const ScanRequest &scan,
                                        arrow::MemoryPool *pool) {
  return std::make_unique<CsvReader>(*this, scan.columns, pool);
}

SourcePtr segfold::makeCsvSource(const std::filesystem::path &path,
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
  return std::make_shared<CsvSource>(path, compression, options, format);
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
