// Reads a Parquet file's row groups, and skips what a scan cannot need.

#include "Columns/Types.h"
#include "Formats/BatchFilter.h"
#include "Formats/FileSource.h"
#include "Formats/Parquet/Statistics.h"

#include <arrow/api.h>

#include <set>

using namespace segfold;

/// Past this many tests, trying the rows costs more than it is likely to save.
constexpr size_t kMaxRowTests = 32;

namespace {
/// Rows of a row group that the page index does, or does not, exclude.
struct Stretch {
  int64_t rows;
  bool isExcluded;
};

class ParquetReader : public Reader {
public:
  ParquetReader(ParquetFile opened, std::string name, const ScanRequest &scan,
                arrow::MemoryPool *pool);

  size_t countPieces() const override {
    return file.getMetadata().num_row_groups();
  }
  Piece describe(size_t piece) const override;
  ColumnForecast forecast(size_t piece, size_t column) const override {
    return statistics[column].forecast(static_cast<int>(piece));
  }
  uint64_t countExcludedRows(size_t piece) const override;
  void read(size_t piece, llvm::function_ref<void(Batch)> consume) override;

private:
  class RowGroup;

  ColumnLoader makeLoader() const {
    return {file.getFields(), scan.columns, name, pool};
  }
  std::vector<Stretch> consultIndex(int rowGroup) const;

  ParquetFile file;
  std::string name;
  const ScanRequest &scan;
  arrow::MemoryPool *pool;
  /// For each column of the request.
  std::vector<FieldStatistics> statistics;
  /// The places of the columns that the filter tests.
  std::set<size_t> tested;
  /// The places of the columns that are read first, and of those that are read
  /// only for a batch in which some row passes the filter.
  std::vector<size_t> early, late;
};

/// One thread's pass over a row group.
class ParquetReader::RowGroup {
public:
  RowGroup(const ParquetReader &reader, int number);

  /// Returns from one row up to `maxRows`.
  Batch read(int64_t maxRows);
  void advance(int64_t rows);

private:
  /// Cuts the batch short where a column does. Then `columns` are its own.
  void load(Batch &batch, llvm::ArrayRef<size_t> columns);

  const ParquetReader &reader;
  /// Row groups share no dictionary, so neither do their loaders.
  ColumnLoader loader;
  BatchFilter filter;
  std::vector<ParquetFile::Cursor> cursors;
};
} // namespace

ParquetReader::RowGroup::RowGroup(const ParquetReader &reader, int number)
    : reader(reader), loader(reader.makeLoader()), filter(reader.scan) {
  const ScanRequest &scan = reader.scan;
  for (auto [place, request] : llvm::enumerate(scan.columns)) {
    int field = loader.getField(place);
    const arrow::DataType &stored =
        *reader.file.getFields().field(field)->type();
    cursors.emplace_back(
        reader.file, number, field,
        ParquetFile::ReadOptions{.keepsDictionaries = true,
                                 .isForKernels = scan.isFolded,
                                 .keepsNarrowDecimals =
                                     scan.isFolded && !request.wantsCodes &&
                                     getColumnType(stored) == request.type,
                                 .level = scan.level});
  }
}

void ParquetReader::RowGroup::load(Batch &batch,
                                   llvm::ArrayRef<size_t> columns) {
  for (size_t place : columns)
    cursors[place].prepare();
  for (size_t place : columns)
    batch.rows = cursors[place].load(batch.rows);
  for (size_t place : columns) {
    std::shared_ptr<arrow::Array> stored = cursors[place].get(batch.rows);
    bool isNarrow = stored->type_id() == arrow::Type::DECIMAL32 ||
                    stored->type_id() == arrow::Type::DECIMAL64;
    batch.columns[place] =
        isNarrow ? Column{std::make_shared<Values>(stored->data(), reader.pool)}
                 : loader.load(place, stored);
  }
}

Batch ParquetReader::RowGroup::read(int64_t maxRows) {
  Batch batch{maxRows, std::vector<Column>(cursors.size())};
  load(batch, reader.early);
  if (!reader.late.empty()) {
    if (!filter.passesAnyRow(batch.columns, batch.rows))
      return {.rows = batch.rows, .skip = Skip::Values};
    int64_t testedRows = batch.rows;
    load(batch, reader.late);
    if (batch.rows < testedRows)
      load(batch, reader.early);
  }
  return batch;
}

void ParquetReader::RowGroup::advance(int64_t rows) {
  for (ParquetFile::Cursor &cursor : cursors)
    cursor.advance(rows);
}

ParquetReader::ParquetReader(ParquetFile opened, std::string name,
                             const ScanRequest &scan, arrow::MemoryPool *pool)
    : file(std::move(opened)), name(std::move(name)), scan(scan), pool(pool) {
  // A missing column is an error even in a file with no rows.
  ColumnLoader loader = makeLoader();
  std::vector<size_t> tests = scan.filter.getColumns();
  tested.insert(tests.begin(), tests.end());
  bool testsRows = !tests.empty() && tests.size() <= kMaxRowTests;
  for (auto [place, request] : llvm::enumerate(scan.columns)) {
    statistics.emplace_back(file, loader.getField(place), request.type);
    (testsRows && !tested.contains(place) ? late : early).push_back(place);
  }
}

Piece ParquetReader::describe(size_t piece) const {
  auto rowGroup = static_cast<int>(piece);
  bool mayPass = scan.filter.evaluate([&](const RowFilter::Test &test) {
    return test.mayPass(statistics[test.column].summarize(rowGroup));
  });
  return {file.countRows(rowGroup), mayPass ? Skip::None : Skip::Statistics};
}

std::vector<Stretch> ParquetReader::consultIndex(int rowGroup) const {
  struct Pages {
    std::vector<FieldStatistics::Page> all;
    size_t current = 0;
  };
  std::map<size_t, Pages> columns;
  for (size_t place : tested)
    columns[place].all = statistics[place].summarizePages(rowGroup);

  std::vector<Stretch> stretches;
  for (int64_t row = 0, rows = file.countRows(rowGroup); row < rows;) {
    // Up to `end`, each column stays in one page.
    int64_t end = rows;
    for (auto &[all, current] : llvm::make_second_range(columns)) {
      while (all[current].end <= row)
        ++current;
      end = std::min(end, all[current].end);
    }
    bool isExcluded = !scan.filter.evaluate([&](const RowFilter::Test &test) {
      const Pages &pages = columns[test.column];
      return test.mayPass(pages.all[pages.current].summary);
    });
    if (stretches.empty() || stretches.back().isExcluded != isExcluded)
      stretches.push_back({0, isExcluded});
    stretches.back().rows += end - std::exchange(row, end);
  }
  return stretches;
}

uint64_t ParquetReader::countExcludedRows(size_t piece) const {
  uint64_t excluded = 0;
  for (Stretch stretch : consultIndex(static_cast<int>(piece)))
    excluded += stretch.isExcluded ? stretch.rows : 0;
  return excluded;
}

void ParquetReader::read(size_t piece,
                         llvm::function_ref<void(Batch)> consume) {
  RowGroup rowGroup(*this, static_cast<int>(piece));
  for (auto [rows, isExcluded] : consultIndex(static_cast<int>(piece)))
    while (rows) {
      Batch batch = isExcluded ? Batch{.rows = rows, .skip = Skip::PageIndex}
                               : rowGroup.read(std::min(rows, kBatchRows));
      rowGroup.advance(batch.rows);
      rows -= batch.rows;
      consume(std::move(batch));
    }
}

std::unique_ptr<Reader> segfold::openParquet(ParquetFile file,
                                             const std::string &name,
                                             const ScanRequest &scan,
                                             arrow::MemoryPool *pool) {
  return std::make_unique<ParquetReader>(std::move(file), name, scan, pool);
}
