// Gives a source columns that have one value in all its rows.

#include "Tables/ConstantColumns.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Structs.h"
#include "Columns/Types.h"
#include "Columns/Visit.h"
#include "Support/Names.h"
#include "Tables/WrappedSource.h"

#include <arrow/api.h>

using namespace segfold;

namespace {
/// Reads the other columns from the file, and has one value for each of these.
class ConstantReader : public Reader {
public:
  ConstantReader(OpenReader open, const ScanRequest &scan, Constants constants,
                 Skip cause, arrow::MemoryPool *pool);

  size_t countPieces() const override { return reader->countPieces(); }
  Piece describe(size_t piece) const override {
    Piece known = reader->describe(piece);
    if (isExcluded)
      known.skip = cause;
    return known;
  }
  ColumnForecast forecast(size_t piece, size_t column) const override {
    return constants.contains(column)
               ? ColumnForecast()
               : reader->forecast(piece, getPlaceInFile(column));
  }
  uint64_t countRows(size_t piece) override { return reader->countRows(piece); }
  uint64_t countExcludedRows(size_t piece) const override {
    return reader->countExcludedRows(piece);
  }
  void read(size_t piece, llvm::function_ref<void(Batch)> consume) override;

private:
  /// Returns where `rest` has a column of the request that is no constant.
  size_t getPlaceInFile(size_t column) const {
    return column -
           std::distance(constants.begin(), constants.lower_bound(column));
  }

  Constants constants;
  Skip cause;
  arrow::MemoryPool *pool;
  ScanRequest rest;
  bool isExcluded;
  std::unique_ptr<Reader> reader;
};

class OmittingSource : public WrappedSource {
public:
  using WrappedSource::WrappedSource;

  bool mayOmitColumns() const override { return true; }
  std::vector<std::string> findColumns(llvm::ArrayRef<std::string> names,
                                       Poll poll) override;
  std::unique_ptr<Reader> open(const ScanRequest &scan,
                               arrow::MemoryPool *pool) override;
};
} // namespace

static ValuesPtr makeZeros(int64_t rows, arrow::MemoryPool *pool) {
  return std::make_shared<Values>(
      check(arrow::MakeArrayFromScalar(arrow::UInt8Scalar(0), rows, pool))
          ->data(),
      pool);
}

Column segfold::repeat(const ValuesPtr &value, int64_t rows,
                       arrow::MemoryPool *pool) {
  return {value, {makeZeros(rows, pool)}};
}

static ColumnSummary summarizeConstant(const Values &value,
                                       const ColumnType &type) {
  bool isNull = value.getLane().validity;
  ColumnSummary summary{.mayHaveValues = !isNull, .mayHaveNulls = isNull};
  if (!isNull && type.kind != ColumnType::Kind::Bool) {
    SortKey key = visitBytes(
        *value.data, [&](auto read) { return readSortKey(read(0), type); });
    summary.bounds.emplace(key, key);
  }
  return summary;
}

ConstantReader::ConstantReader(OpenReader open, const ScanRequest &scan,
                               Constants given, Skip cause,
                               arrow::MemoryPool *pool)
    : constants(std::move(given)), cause(cause), pool(pool), rest(scan) {
  for (size_t place : llvm::reverse(llvm::make_first_range(constants)))
    rest.columns.erase(rest.columns.begin() + place);
  rest.filter = scan.filter.replaceTests([&](RowFilter::Test test) {
    if (auto found = constants.find(test.column); found != constants.end())
      return RowFilter::constant(test.mayPass(
          summarizeConstant(*found->second, scan.columns[test.column].type)));
    test.column = getPlaceInFile(test.column);
    return RowFilter(std::move(test));
  });
  isExcluded = rest.filter.is(false) && !scan.filter.is(false);
  reader = open(rest);
}

void ConstantReader::read(size_t piece,
                          llvm::function_ref<void(Batch)> consume) {
  Memo<int64_t, ValuesPtr> codes;
  reader->read(piece, [&](Batch batch) {
    if (isExcluded)
      return consume({.rows = batch.rows, .skip = cause});
    if (batch.skip != Skip::None)
      return consume(std::move(batch));
    const ValuesPtr &zeros =
        codes.get(batch.rows, [&] { return makeZeros(batch.rows, pool); });
    for (const auto &[place, value] : constants)
      batch.columns.insert(batch.columns.begin() + place, {value, {zeros}});
    consume(std::move(batch));
  });
}

std::unique_ptr<Reader> segfold::openWithConstants(OpenReader open,
                                                   const ScanRequest &scan,
                                                   Constants constants,
                                                   Skip cause,
                                                   arrow::MemoryPool *pool) {
  return std::make_unique<ConstantReader>(open, scan, std::move(constants),
                                          cause, pool);
}

std::unique_ptr<Reader> segfold::openWithNulls(
    OpenReader open, const ScanRequest &scan,
    llvm::function_ref<bool(const std::string &name)> isLacking,
    arrow::MemoryPool *pool) {
  Constants nulls;
  for (auto [place, column] : llvm::enumerate(scan.columns))
    if (isLacking(column.name))
      nulls[place] = std::make_shared<Values>(
          check(arrow::MakeArrayOfNull(getArrowType(column.type), 1, pool))
              ->data(),
          pool);
  if (nulls.empty())
    return open(scan);
  return openWithConstants(open, scan, std::move(nulls), Skip::Lacking, pool);
}

/// A plan names the field of a struct as it does a column.
std::vector<std::string>
OmittingSource::findColumns(llvm::ArrayRef<std::string> names, Poll poll) {
  if (infersTypes())
    return inner->findColumns(names, poll);
  return addStructFields(*getSchema({.poll = poll}))->field_names();
}

std::unique_ptr<Reader> OmittingSource::open(const ScanRequest &scan,
                                             arrow::MemoryPool *pool) {
  if (inner->mayOmitColumns())
    return inner->open(scan, pool);
  std::vector<std::string> own = findColumns(scan.getNames(), nullptr);
  return openWithNulls(
      [&](const ScanRequest &rest) { return inner->open(rest, pool); }, scan,
      [&](const std::string &name) { return findName(own, name).empty(); },
      pool);
}

SourcePtr segfold::allowOmittedColumns(const SourcePtr &source) {
  return std::make_shared<OmittingSource>(source);
}
