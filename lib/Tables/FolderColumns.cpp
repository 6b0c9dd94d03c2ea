// Gives a table's files the columns that their folders name, as `key=value`.

#include "Tables/FolderColumns.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Columns/Visit.h"
#include "Formats/Text/TextColumn.h"
#include "Support/Moments.h"
#include "Support/Names.h"
#include "llvm/Support/JSON.h"

#include <arrow/api.h>
#include <arrow/util/uri.h>

using namespace segfold;

namespace fs = std::filesystem;
using llvm::ArrayRef;
using llvm::StringRef;

namespace {
struct FolderColumn {
  std::string key, value;
  /// It holds the values of all the table's folders.
  ColumnType type;
};

/// Reads the other columns from the file, and has one value for each of these.
class FolderReader : public Reader {
public:
  /// `constants` are by their places in the request, and have one row.
  FolderReader(Source &file, const ScanRequest &scan,
               std::map<size_t, ValuesPtr> constants, arrow::MemoryPool *pool);

  size_t countPieces() const override { return reader->countPieces(); }
  Piece describe(size_t piece) const override {
    Piece known = reader->describe(piece);
    if (isExcluded)
      known.skip = Skip::Folder;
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

  std::map<size_t, ValuesPtr> constants;
  arrow::MemoryPool *pool;
  ScanRequest rest;
  bool isExcluded;
  std::unique_ptr<Reader> reader;
};

class FolderSource : public Source {
public:
  FolderSource(SourcePtr file, SourceIdentity identity,
               std::vector<FolderColumn> columns)
      : Source(std::move(identity)), file(std::move(file)),
        columns(std::move(columns)) {}

  std::shared_ptr<arrow::Schema>
  getSchema(const SchemaRequest &request) override;
  std::vector<std::string> getColumns(ArrayRef<std::string> names,
                                      Poll poll) override {
    return withKeys(file->getColumns(names, poll));
  }
  std::vector<std::string> findColumns(ArrayRef<std::string> names,
                                       Poll poll) override {
    return withKeys(file->findColumns(names, poll));
  }
  std::vector<std::string> getFolderColumns(ArrayRef<std::string> names,
                                            Poll poll) override;
  std::vector<std::string> getDeclaredColumns() const override {
    return file->getDeclaredColumns();
  }
  uint64_t countBytes() const override { return file->countBytes(); }
  bool infersTypes() const override { return file->infersTypes(); }
  bool mayOmitColumns() const override { return file->mayOmitColumns(); }
  std::unique_ptr<Reader> open(const ScanRequest &scan,
                               arrow::MemoryPool *pool) override;
  void checkUnchanged() const override { file->checkUnchanged(); }

private:
  std::vector<std::string> withKeys(std::vector<std::string> own) const;
  ValuesPtr convert(const FolderColumn &column, const ColumnType &type,
                    arrow::MemoryPool *pool) const;

  SourcePtr file;
  std::vector<FolderColumn> columns;
};
} // namespace

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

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

FolderReader::FolderReader(Source &file, const ScanRequest &scan,
                           std::map<size_t, ValuesPtr> given,
                           arrow::MemoryPool *pool)
    : constants(std::move(given)), pool(pool), rest(scan) {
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
  reader = file.open(rest, pool);
}

void FolderReader::read(size_t piece, llvm::function_ref<void(Batch)> consume) {
  ValuesPtr zeros;
  reader->read(piece, [&](Batch batch) {
    if (isExcluded)
      return consume({.rows = batch.rows, .skip = Skip::Folder});
    if (batch.skip != Skip::None)
      return consume(std::move(batch));
    if (!zeros || zeros->getLength() != batch.rows)
      zeros = std::make_shared<Values>(
          check(arrow::MakeArrayFromScalar(arrow::UInt8Scalar(0), batch.rows,
                                           pool))
              ->data(),
          pool);
    for (const auto &[place, value] : constants)
      batch.columns.insert(batch.columns.begin() + place, {value, {zeros}});
    consume(std::move(batch));
  });
}

ValuesPtr FolderSource::convert(const FolderColumn &column,
                                const ColumnType &type,
                                arrow::MemoryPool *pool) const {
  std::string text = arrow::util::UriUnescape(column.value);
  bool isNull = StringRef(column.value).equals_insensitive("null") ||
                column.value == "__HIVE_DEFAULT_PARTITION__";
  ColumnType spelt = type;
  if (std::optional<Moment> moment = scanMoment(text, {});
      moment && moment->hasZone && type.kind == ColumnType::Kind::Timestamp)
    spelt.zone = "UTC";
  TextColumn field{.fields = {isNull ? StringRef() : text},
                   .locateLine = [](size_t) { return ""; }};
  try {
    if (type.kind != ColumnType::Kind::Text || llvm::json::isUTF8(text))
      return std::make_shared<Values>(
          check(field.convert(spelt, /*isForStore=*/false, {}, pool)
                    ->View(getArrowType(type)))
              ->data(),
          pool);
  } catch (const Error &error) {
    // Its advice would be for CSV files.
    if (error.code() != ErrorCode::SchemaMismatch &&
        error.code() != ErrorCode::InvalidArgument)
      throw;
  }
  fail(ErrorCode::SchemaMismatch,
       "the folder '{0}={1}' of {2}: expected a value of the type {3}",
       column.key, column.value, identity.name,
       type.kind == ColumnType::Kind::Text ? "text, in UTF-8" : type.str());
}

std::unique_ptr<Reader> FolderSource::open(const ScanRequest &scan,
                                           arrow::MemoryPool *pool) {
  std::vector<std::string> names, keys = withKeys({});
  for (const ColumnRequest &request : scan.columns)
    names.push_back(request.name);
  std::optional<std::vector<std::string>> own;
  std::map<size_t, ValuesPtr> constants;
  for (auto [place, request] : llvm::enumerate(scan.columns)) {
    llvm::SmallVector<size_t, 1> found = findName(keys, request.name);
    if (found.empty())
      continue;
    if (!own)
      own = file->findColumns(names, nullptr);
    if (findName(*own, request.name).empty())
      constants[place] = convert(columns[found[0]], request.type, pool);
  }
  if (constants.empty())
    return file->open(scan, pool);
  return std::make_unique<FolderReader>(*file, scan, std::move(constants),
                                        pool);
}

//===----------------------------------------------------------------------===//
// Names and types
//===----------------------------------------------------------------------===//

std::vector<std::string>
FolderSource::withKeys(std::vector<std::string> own) const {
  std::vector<std::string> all = own;
  for (const FolderColumn &column : columns)
    if (findName(own, column.key).empty())
      all.push_back(column.key);
  return all;
}

std::vector<std::string>
FolderSource::getFolderColumns(ArrayRef<std::string> names, Poll poll) {
  std::vector<std::string> own = file->getColumns(names, poll);
  return ArrayRef(withKeys(own)).drop_front(own.size());
}

std::shared_ptr<arrow::Schema>
FolderSource::getSchema(const SchemaRequest &request) {
  std::shared_ptr<arrow::Schema> own = file->getSchema(request);
  std::vector<std::string> names = own->field_names();
  arrow::FieldVector fields = own->fields();
  for (const FolderColumn &column : columns)
    if (findName(names, column.key).empty())
      fields.push_back(
          arrow::field(column.key, getArrowType(column.type), /*nullable=*/true,
                       arrow::key_value_metadata({kFromFolder}, {""})));
  return arrow::schema(fields);
}

/// DuckDB's choice: any other value, a mark for null too, makes it text.
static ColumnType getFolderType(StringRef value) {
  using enum ColumnType::Kind;
  if (int64_t number = 0;
      !value.getAsInteger(10, number) && std::to_string(number) == value)
    return {Int, 64};
  std::optional<Moment> moment = scanMoment(value, {.isLiteral = true});
  if (!moment || !moment->hasDate || moment->nanoseconds % 1000)
    return {Text};
  return moment->hasTime ? ColumnType{.kind = Timestamp, .scale = 6}
                         : ColumnType{Date};
}

std::map<std::string, std::string>
segfold::readFolderNames(const fs::path &folder) {
  std::map<std::string, std::string> values;
  for (const fs::path &part : folder.lexically_normal()) {
    StringRef name = part.native();
    if (auto [key, value] = name.split('=');
        name.count('=') == 1 && !key.empty() && llvm::json::isUTF8(key))
      values.try_emplace(key.str(), value);
  }
  return values;
}

/// A file is known by its canonical path. If a link has brought it into other
/// folders, then those decide its rows too.
static SourceIdentity identifyIn(SourceIdentity identity,
                                 ArrayRef<FolderColumn> columns) {
  if (identity.kind != SourceIdentity::Kind::File)
    return identity;
  auto own = readFolderNames(fs::path(identity.id).parent_path());
  for (const FolderColumn &column : columns)
    if (!own.contains(column.key) || own[column.key] != column.value)
      identity.version += " in " + column.key + "=" + column.value;
  return identity;
}

void segfold::addFolderColumns(llvm::MutableArrayRef<SourcePtr> sources,
                               ArrayRef<fs::path> folders) {
  std::map<std::string, ColumnType> types;
  for (auto [index, folder] : llvm::enumerate(folders)) {
    std::map<std::string, ColumnType> shared;
    for (const auto &[key, value] : readFolderNames(folder))
      if (ColumnType type = getFolderType(value); !index)
        shared[key] = type;
      else if (auto known = types.find(key); known != types.end())
        shared[key] =
            known->second == type ? type : ColumnType{ColumnType::Kind::Text};
    if (types = std::move(shared); types.empty())
      return;
  }
  for (auto [source, folder] : llvm::zip_equal(sources, folders)) {
    auto values = readFolderNames(folder);
    std::vector<FolderColumn> columns;
    for (const auto &[key, type] : types)
      columns.push_back({key, values[key], type});
    source = std::make_shared<FolderSource>(
        source, identifyIn(source->identity, columns), columns);
  }
}
