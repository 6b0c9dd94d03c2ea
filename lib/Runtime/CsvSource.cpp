// Reads CSV files as sources.

#include "Runtime/CsvSource.h"

#include "Runtime/CsvColumns.h"
#include "Runtime/CsvTypes.h"
#include "Support/Fail.h"
#include "Support/Names.h"

#include <arrow/api.h>
#include <arrow/io/interfaces.h>

#include <set>

using namespace segfold;

using llvm::ArrayRef;

static arrow::Schema makeUntypedSchema(ArrayRef<std::string> names) {
  arrow::FieldVector fields;
  for (const std::string &name : names)
    fields.push_back(arrow::field(name, arrow::null()));
  return arrow::Schema(fields);
}

namespace {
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
    auto declared = getDeclaredTypes(rows.getHeader(), source.options);
    while (rows.next()) {
      Batch batch{rows.countRows()};
      if (!batch.rows)
        continue;
      for (auto [index, request] : llvm::enumerate(requests)) {
        int column = loader.getField(index);
        batch.columns.push_back(loader.load(
            index,
            convertColumn(rows, column, declared[column].value_or(request.type),
                          request.isForStore && !declared[column],
                          source.options, pool)));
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

static std::string describe(const CsvOptions &options) {
  std::string text = llvm::formatv(
      "csv {0} {1} {2} '{3}' '{4}' '{5}'", static_cast<int>(options.delimiter),
      options.decimalComma, options.thousands, options.dateOrder,
      options.totalRow, options.encoding);
  for (const auto &[name, type] : options.types)
    text += llvm::formatv(" '{0}'={1}", name, parseCsvType(type).str());
  return text;
}

CsvSource::CsvSource(const std::filesystem::path &path,
                     const CsvOptions &options)
    : FileSource(path, describe(options)), options(options),
      isGzipped(llvm::StringRef(path.native()).ends_with_insensitive(".gz")) {}

CsvRows CsvSource::openRows(ArrayRef<std::string> names,
                            arrow::MemoryPool *pool) const {
  return {std::make_unique<CsvText>(openFile(pool), isGzipped, options.encoding,
                                    identity.name, pool),
          options, names, pool};
}

std::vector<std::string>
CsvSource::getColumns(ArrayRef<std::string> names) const {
  return openRows(names, arrow::default_memory_pool()).getHeader().names;
}

std::shared_ptr<arrow::Schema>
CsvSource::infer(ArrayRef<std::string> names,
                 llvm::function_ref<void()> poll) const {
  CsvRows rows = openRows(names, arrow::default_memory_pool());
  std::vector<int> columns;
  for (auto [column, name] : llvm::enumerate(rows.getHeader().names))
    if (!findName(names, name).empty())
      columns.push_back(static_cast<int>(column));
  return inferSchema(rows, columns, options, poll);
}

std::shared_ptr<arrow::Schema>
CsvSource::getSchema(ArrayRef<std::string> names) {
  return infer(names, nullptr);
}

std::unique_ptr<Reader> CsvSource::open(ArrayRef<ColumnRequest> requests,
                                        arrow::MemoryPool *pool) {
  return std::make_unique<CsvReader>(*this, requests, pool);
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
}

void segfold::checkCsvColumns(ArrayRef<SourcePtr> sources) {
  std::vector<const CsvSource *> files;
  std::set<std::string> unseen;
  for (const SourcePtr &source : sources)
    if (const auto *file = dynamic_cast<const CsvSource *>(source.get())) {
      files.push_back(file);
      for (const auto &entry : file->options.types)
        unseen.insert(entry.first);
    }
  std::vector<std::string> columns;
  for (const CsvSource *file : files) {
    if (unseen.empty())
      return;
    std::vector<std::string> own =
        file->getColumns(std::vector(unseen.begin(), unseen.end()));
    std::erase_if(unseen, [&](const std::string &name) {
      return !findName(own, name).empty();
    });
    for (const std::string &name : own)
      if (!llvm::is_contained(columns, name))
        columns.push_back(name);
  }
  if (!unseen.empty())
    fail(ErrorCode::NotFound,
         "a type is given for '{0}', but no CSV file has that column{1}",
         *unseen.begin(), suggestName(columns, *unseen.begin()));
}
