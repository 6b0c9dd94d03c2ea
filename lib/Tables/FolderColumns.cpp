// Gives a table's files the columns that their folders name, as `key=value`.

#include "Tables/FolderColumns.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Types.h"
#include "Formats/Text/TextColumn.h"
#include "Support/Moments.h"
#include "Support/Names.h"
#include "Tables/ConstantColumns.h"
#include "Tables/WrappedSource.h"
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

class FolderSource : public WrappedSource {
public:
  FolderSource(SourcePtr file, SourceIdentity identity,
               std::vector<FolderColumn> columns)
      : WrappedSource(std::move(file), std::move(identity)),
        columns(std::move(columns)) {}

  std::shared_ptr<arrow::Schema>
  getSchema(const SchemaRequest &request) override;
  std::vector<std::string> getColumns(ArrayRef<std::string> names,
                                      Poll poll) override {
    return withKeys(inner->getColumns(names, poll));
  }
  std::vector<std::string> findColumns(ArrayRef<std::string> names,
                                       Poll poll) override {
    return withKeys(inner->findColumns(names, poll));
  }
  std::vector<std::string> getFolderColumns(ArrayRef<std::string> names,
                                            Poll poll) override;
  std::unique_ptr<Reader> open(const ScanRequest &scan,
                               arrow::MemoryPool *pool) override;
  ValuesPtr getFolderValue(const ColumnRequest &column,
                           arrow::MemoryPool *pool) override {
    Constants found = findConstants({{column}}, pool);
    return found.empty() ? nullptr : found[0];
  }

private:
  std::vector<std::string> withKeys(std::vector<std::string> own) const;
  ValuesPtr convert(const FolderColumn &column, const ColumnType &type,
                    arrow::MemoryPool *pool) const;
  Constants findConstants(const ScanRequest &scan, arrow::MemoryPool *pool);

  std::vector<FolderColumn> columns;
};
} // namespace

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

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

Constants FolderSource::findConstants(const ScanRequest &scan,
                                      arrow::MemoryPool *pool) {
  std::vector<std::string> keys = withKeys({});
  std::optional<std::vector<std::string>> own;
  Constants constants;
  for (auto [place, request] : llvm::enumerate(scan.columns)) {
    llvm::SmallVector<size_t, 1> found = findName(keys, request.name);
    if (found.empty())
      continue;
    if (!own)
      own = inner->findColumns(scan.getNames(), nullptr);
    if (findName(*own, request.name).empty())
      constants[place] = convert(columns[found[0]], request.type, pool);
  }
  return constants;
}

std::unique_ptr<Reader> FolderSource::open(const ScanRequest &scan,
                                           arrow::MemoryPool *pool) {
  Constants constants = findConstants(scan, pool);
  auto open = [&](const ScanRequest &rest) { return inner->open(rest, pool); };
  if (constants.empty())
    return open(scan);
  return openWithConstants(open, scan, std::move(constants), Skip::Folder,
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
  std::vector<std::string> own = inner->getColumns(names, poll);
  return ArrayRef(withKeys(own)).drop_front(own.size());
}

std::shared_ptr<arrow::Schema>
FolderSource::getSchema(const SchemaRequest &request) {
  std::shared_ptr<arrow::Schema> own = inner->getSchema(request);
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

std::string segfold::describeFolderValues(Source &partOfStore,
                                          ArrayRef<std::string> columns) {
  std::string text;
  for (const std::string &key : partOfStore.getFolderColumns({}, nullptr))
    if (!findName(columns, key).empty())
      text +=
          key + "=" + readFolderNames(partOfStore.identity.store)[key] + "/";
  return text;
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

std::vector<std::string> segfold::findSharedKeys(ArrayRef<fs::path> folders) {
  std::vector<std::string> keys;
  for (auto [index, folder] : llvm::enumerate(folders)) {
    auto own = readFolderNames(folder);
    if (!index)
      llvm::append_range(keys, llvm::make_first_range(own));
    std::erase_if(keys,
                  [&](const std::string &key) { return !own.contains(key); });
    if (keys.empty())
      break;
  }
  return keys;
}

void segfold::addFolderColumns(llvm::MutableArrayRef<SourcePtr> sources,
                               ArrayRef<fs::path> folders,
                               const FolderKeys &allowed) {
  std::vector<std::string> keys = findSharedKeys(folders);
  std::erase_if(keys, [&](const std::string &key) {
    return allowed && !llvm::is_contained(*allowed, key);
  });
  if (keys.empty())
    return;
  std::map<std::string, ColumnType> types;
  for (const fs::path &folder : folders) {
    auto values = readFolderNames(folder);
    for (const std::string &key : keys)
      if (ColumnType type = getFolderType(values[key]);
          types.try_emplace(key, type).first->second != type)
        types[key] = {ColumnType::Kind::Text};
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
