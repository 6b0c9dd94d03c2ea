// Fits a table's rows to a store's schema, and appends them.

#include "Tables/AppendTable.h"

#include "Columns/ArrowErrors.h"
#include "Columns/Rows.h"
#include "Columns/Types.h"
#include "Columns/Visit.h"
#include "Support/Advice.h"
#include "Support/Names.h"
#include "Tables/ConstantColumns.h"
#include "Tables/FolderColumns.h"
#include "Tables/Paths.h"
#include "Tables/TableImpl.h"

#include <arrow/api.h>

#include <set>

using namespace segfold;

/// The most bytes of text that are copied at once, unless one row has more.
constexpr uint64_t kSliceBytes = 16 << 20;

/// Once a folder is a store, a query of it reads only the store's rows.
static void requireNoOtherData(const std::filesystem::path &folder) {
  std::vector<Location> parts;
  try {
    if (std::error_code ignored; std::filesystem::is_directory(folder, ignored))
      parts = findParts(folder);
  } catch (const Error &error) {
    if (error.code() != ErrorCode::NotFound)
      throw;
  }
  if (!parts.empty() && !Directory::isStore(folder))
    fail(ErrorCode::InvalidArgument,
         "a new store in '{0}' would hide '{1}'; name another folder, and "
         "append this one to it",
         folder.string(), parts[0].path.string());
}

/// Whether a path names one folder of that key, and so the key says where the
/// rows lie, and does not tell them apart.
static bool isFixedBy(llvm::ArrayRef<std::filesystem::path> paths,
                      const std::string &key) {
  std::set<std::string> values;
  for (const std::filesystem::path &path : paths) {
    auto named = readFolderNames(path);
    if (!named.contains(key) ||
        named[key].find_first_of("*?[") != std::string::npos)
      return false;
    values.insert(named[key]);
  }
  return values.size() == 1;
}

static void addColumn(const Directory &store, const arrow::Field &field,
                      StoreSchema &schema) {
  bool hasNoValues = field.type()->id() == arrow::Type::NA;
  if (hasNoValues)
    store.log("the column '" + field.name() +
              "' has no values, so the store holds it as text");
  std::optional<ColumnType> type = hasNoValues
                                       ? ColumnType{ColumnType::Kind::Text}
                                       : getColumnType(*field.type());
  if (!type && field.metadata())
    fail(ErrorCode::Unsupported, "a store cannot hold such values: {0}",
         check(field.metadata()->Get(kWhyType)));
  if (!type)
    fail(ErrorCode::Unsupported,
         "a store cannot hold the column '{0}', of type {1}", field.name(),
         field.type()->ToString());
  schema.names.push_back(field.name());
  schema.types.push_back(*type);
}

static StoreSchema chooseSchema(const Directory &store, const Snapshot &rows,
                                llvm::ArrayRef<std::filesystem::path> paths,
                                const RunOptions &options) {
  auto poll = [&] { store.progress.add(0); };
  std::shared_ptr<arrow::Schema> given = rows.getWholeSchema(poll, options);
  StoreSchema schema;
  for (const std::string &key : rows.sources[0]->getFolderColumns({}, poll))
    if (int field = given->GetFieldIndex(key);
        field >= 0 && isFixedBy(paths, key))
      given = check(given->RemoveField(field));
    else
      schema.folderKeys.push_back(key);
  if (!given->num_fields())
    fail(ErrorCode::InvalidArgument, "expected at least one column to append");
  auto hasNoValues = [](const std::shared_ptr<arrow::Field> &field) {
    return field->type()->id() == arrow::Type::NA;
  };
  if (llvm::all_of(given->fields(), hasNoValues))
    fail(ErrorCode::InvalidArgument,
         "the first append fixes a store's types, but no column has a value to "
         "tell its type; for CSV, pass {0}",
         adviseType("COL", "TYPE"));
  for (const std::shared_ptr<arrow::Field> &field : given->fields()) {
    findField(*given, field->name(), "the table");
    addColumn(store, *field, schema);
  }
  return schema;
}

/// Adds the columns that any source has, apart from its folders' names.
static void addNewColumns(const Directory &store, Snapshot rows,
                          StoreSchema &schema) {
  auto poll = [&] { store.progress.add(0); };
  llvm::transform(rows.sources, rows.sources.begin(), allowOmittedColumns);
  std::vector<std::string> known = schema.names, names = known;
  for (const SourcePtr &source : rows.sources) {
    std::vector<std::string> keys = source->getFolderColumns(known, poll);
    for (const std::string &name : source->getColumns(known, poll))
      if (findName(names, name).empty() && !llvm::is_contained(keys, name))
        names.push_back(name);
  }
  if (names.size() == known.size())
    return;
  std::shared_ptr<arrow::Schema> all =
      rows.getSchema({names, poll, &store.options});
  for (const std::string &name : llvm::drop_begin(names, known.size())) {
    addColumn(store, *all->field(findField(*all, name, "the table")), schema);
    ++schema.added;
  }
}

/// Reading would not notice a column that the store lacks, and so would lose
/// it. A folder's name is left out, if the store has no column for it. Returns
/// the places of the store's columns that are null in this source.
static std::vector<size_t> matchColumns(const Directory &store, Source &source,
                                        const StoreSchema &schema) {
  auto poll = [&] { store.progress.add(0); };
  std::vector<size_t> lacking;
  std::vector<std::string> names = source.getColumns(schema.names, poll);
  std::vector<bool> isStored(names.size());
  for (auto [place, name] : llvm::enumerate(schema.names)) {
    llvm::SmallVector<size_t, 1> found = findName(names, name);
    if (!found.empty())
      isStored[found[0]] = true;
    else if (llvm::is_contained(schema.folderKeys, name) ||
             place >= schema.names.size() - schema.added)
      lacking.push_back(place);
    else if (!source.mayOmitColumns())
      fail(ErrorCode::SchemaMismatch,
           "{0} lacks the store's column '{1}', which {3} would "
           "make null{2}",
           source.identity.name, name, suggestName(names, name), adviseUnion());
  }
  std::vector<std::string> keys = source.getFolderColumns(schema.names, poll);
  for (auto [name, stored] : llvm::zip_equal(names, isStored))
    if (!stored && !llvm::is_contained(keys, name))
      fail(ErrorCode::SchemaMismatch,
           "{0} has the column '{1}', which the store lacks; to add it, pass "
           "--add-columns, or add_columns=True in Python",
           source.identity.name, name);
  return lacking;
}

/// Returns the bytes of text in each row.
static std::vector<uint64_t> measureText(const Batch &batch,
                                         const StoreSchema &schema,
                                         arrow::MemoryPool *pool) {
  std::vector<uint64_t> bytes(batch.rows);
  for (auto [column, type] : llvm::zip_equal(batch.columns, schema.types)) {
    if (!type.isBytes())
      continue;
    const uint8_t *isValid = column.values->getLane().validity;
    visitBytes(*column.values->data, [&](auto read) {
      auto add = [&](int64_t row, int64_t value) {
        bytes[row] += isSet(isValid, value) ? read(value).size() : 0;
      };
      if (column.codes.empty()) {
        for (int64_t row = 0; row < batch.rows; ++row)
          add(row, row);
        return;
      }
      Column places = column;
      places.values = places.codes.pop_back_val();
      Values codes(makePlain(places, pool), pool);
      const Values::Lane &lane = codes.getLane();
      visitIntegers(lane, [&](auto values) {
        for (int64_t row = 0; row < batch.rows; ++row)
          if (isSet(lane.validity, row))
            add(row, values[row]);
      });
    });
  }
  return bytes;
}

static std::shared_ptr<arrow::RecordBatch>
convertSlice(const Batch &batch, int64_t first, int64_t rows,
             const std::shared_ptr<arrow::Schema> &stored,
             arrow::MemoryPool *pool) {
  arrow::ArrayVector columns;
  for (auto [whole, field] : llvm::zip_equal(batch.columns, stored->fields())) {
    Column column = whole;
    ValuesPtr &outer = column.getRows();
    outer = std::make_shared<Values>(outer->data->Slice(first, rows), pool);
    std::string subject = "column '" + field->name() + "'";
    Data values =
        column.codes.empty() ? column.values->data : makePlain(column, pool);
    columns.push_back(
        castExactly(arrow::MakeArray(values), field->type(), subject, pool));
    check(columns.back()->ValidateFull(), subject, ErrorCode::SchemaMismatch);
  }
  return arrow::RecordBatch::Make(stored, rows, columns);
}

static void readRows(
    const Directory &store, const Snapshot &table, const StoreSchema &schema,
    llvm::function_ref<void(std::shared_ptr<arrow::RecordBatch>)> consume) {
  std::shared_ptr<arrow::Schema> stored = schema.getStored();
  auto convert = [&](const Batch &batch) {
    std::vector<uint64_t> sizes = measureText(batch, schema, store.pool);
    for (int64_t first = 0, end = 0; first < batch.rows; first = end) {
      uint64_t bytes = sizes[end++];
      while (end < batch.rows && (bytes += sizes[end]) <= kSliceBytes)
        ++end;
      consume(convertSlice(batch, first, end - first, stored, store.pool));
      store.progress.add(end - first);
    }
  };
  std::set<size_t> reported;
  for (const SourcePtr &source : table.sources) {
    std::vector<size_t> lacking = matchColumns(store, *source, schema);
    ScanRequest scan;
    for (auto [place, name, type] : llvm::enumerate(schema.names, schema.types))
      if (!llvm::is_contained(lacking, place))
        scan.columns.push_back(
            {.name = name, .type = type, .isForStore = true});
      else if (llvm::is_contained(schema.folderKeys, name) &&
               reported.insert(place).second)
        store.log(source->identity.name + " has no column or folder for '" +
                  name + "', which is null in its rows");
    std::unique_ptr<Reader> reader = source->open(scan, store.pool);
    for (size_t piece = 0; piece < reader->countPieces(); ++piece)
      reader->read(piece, [&](Batch batch) {
        for (size_t place : lacking) {
          auto nulls = check(arrow::MakeArrayOfNull(
              getArrowType(schema.types[place]), batch.rows, store.pool));
          batch.columns.insert(
              batch.columns.begin() + place,
              {std::make_shared<Values>(nulls->data(), store.pool)});
        }
        convert(batch);
      });
    source->checkUnchanged();
  }
}

Appended segfold::appendTable(const std::filesystem::path &path,
                              const Table &rows, const AppendOptions &options,
                              const RunOptions &run) {
  Directory store(FileSystem::getReal(), path, run);
  Snapshot table = Table::Impl::takeSnapshot(rows, run);
  // This repeats only if another process gives the store columns meanwhile.
  while (true) {
    std::optional<StoreSchema> schema = store.readSchema();
    if (!schema) {
      requireNoOtherData(path);
      schema = chooseSchema(store, table, Table::Impl::getPaths(rows), run);
    }
    if (options.addsColumns)
      addNewColumns(store, table, *schema);
    auto produce = [&](auto consume) {
      readRows(store, table, *schema, consume);
    };
    if (auto appended = appendRows(store, *schema, produce, options))
      return *appended;
  }
}
